"""Pretrained models: fetching, converting and running them."""
