"""The names and noun phrases of a corpus."""
