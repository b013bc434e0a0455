"""Finds the links between names. Start at `building.py`."""
