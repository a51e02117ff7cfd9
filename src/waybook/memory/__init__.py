"""Entries, relations and lessons: what agents keep from one task to the next."""
