"""Each operation, declared once: a typed method, its help, and how its result reads as text."""
