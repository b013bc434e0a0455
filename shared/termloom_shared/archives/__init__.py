"""A corpus as one file: a tar, compressed with Zstandard, of a header, its rows and its artifacts."""
