"""Stored entity sets: a log of changes, and the judgements that follow from it."""
