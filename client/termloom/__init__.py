"""Python client and command line for Termloom."""
