"""Setting waybook up in a coding agent: an entry in its configuration, and a skill file."""
