"""Builds a model in steps that many workers can share, or brings one up to date. Start at `pipeline`."""
