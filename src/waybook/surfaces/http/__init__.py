"""`waybook serve`: the operations over HTTP and streamable MCP, and the web page."""
