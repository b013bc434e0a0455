"""Describes each term by its contexts, spelling and lists, once for a model."""
