"""Finds synonyms and other related terms."""
