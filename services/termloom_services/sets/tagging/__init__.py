"""Finds a set's members in new text."""
