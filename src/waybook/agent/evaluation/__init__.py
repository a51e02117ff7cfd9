"""Asking the built-in agent a set of questions, and checking how it answers."""
