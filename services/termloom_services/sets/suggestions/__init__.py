"""Finds the classes of a corpus and their names, for a user who has no seeds. Start at `suggesting.py`."""
