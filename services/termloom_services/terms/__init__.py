"""Finds the names and noun phrases of a corpus."""
