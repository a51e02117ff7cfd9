"""The command line and the MCP server: thin skins, generated from the operations."""
