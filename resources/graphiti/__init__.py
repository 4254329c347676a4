"""Graphiti: its database and its MCP server."""
