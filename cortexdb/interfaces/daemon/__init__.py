"""One process that serves MCP, REST and the dashboard."""
