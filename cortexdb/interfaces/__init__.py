"""The command line and MCP. They translate and print, and hold no logic."""
