"""Turns uploaded files into documents."""
