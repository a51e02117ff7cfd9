"""The graph in SQLite. All the SQL is here."""
