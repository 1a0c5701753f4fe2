"""What happens to memories, and to the file, after they are written."""
