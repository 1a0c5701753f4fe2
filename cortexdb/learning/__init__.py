"""The small networks, and the fitted weights that they start from."""
