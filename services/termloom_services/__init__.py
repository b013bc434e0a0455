"""The language work, as plain functions over files and arrays."""
