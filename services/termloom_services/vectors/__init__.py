"""Trains, reads and writes word vectors."""
