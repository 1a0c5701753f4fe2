"""Take memories out of the file, and bring them in."""
