"""Brings a stored thesaurus up to date after an increment. Start at `updating.py`."""
