"""Runs spaCy's convolutional pipelines on arrays, with their own weights and without an object per token."""


class Unsupported(Exception):
    """The pipeline has a part that only spaCy itself can run. The message says which."""
