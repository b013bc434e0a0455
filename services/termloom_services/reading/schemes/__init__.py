"""A company's own vocabulary, from SKOS, OBO or a table. Start at `files.py`."""
