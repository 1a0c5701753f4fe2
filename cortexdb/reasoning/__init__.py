"""Checking claims against memory."""
