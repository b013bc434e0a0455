"""What Termloom knows about each language."""
