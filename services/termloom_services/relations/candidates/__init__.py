"""Finds and describes every place where a head and a tail share a sentence."""
