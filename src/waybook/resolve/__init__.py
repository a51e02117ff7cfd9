"""The one resolver: per-file facts in, edges out. It names no language."""
