"""Links names to the concepts of an uploaded vocabulary. Start at `linker.py`."""
