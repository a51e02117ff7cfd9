"""The larger commands that are no operation. Each module is named for its `command`."""
