"""A document's bytes to passages of plain text. It knows nothing of memory."""
