"""Running Python code in a sandbox, and scoring it."""
