"""What the API reads of stored results, with numpy and Arrow alone."""
