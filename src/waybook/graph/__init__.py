"""Questions about the graph: names, search, walks, paths, statistics and export."""
