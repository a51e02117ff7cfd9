"""The team store: graphs and memory in PostgreSQL. Only imported where `WAYBOOK_STORE` is set."""
