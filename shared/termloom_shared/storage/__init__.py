"""Artifacts: the object store that holds them and the cache that maps them on each host."""
