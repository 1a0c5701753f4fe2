"""Starting weights. README.md beside them says where each comes from."""
