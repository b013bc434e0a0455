"""Answers from stored tables, with numpy and Arrow alone."""
