"""Turns documents into the columnar annotation, whichever analyzer does the work."""
