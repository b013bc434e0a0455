"""Grows entity sets from seeds and judgements."""
