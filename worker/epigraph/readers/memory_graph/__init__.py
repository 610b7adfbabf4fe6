"""The stores of the memory-graph MCP server."""
