"""What is fitted to data."""
