"""Splits documents into sentences and tokens, and annotates them."""
