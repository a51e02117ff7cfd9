"""Wikis: pages that cite entries, with their revisions, and the work that keeps them whole."""
