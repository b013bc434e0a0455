"""What Termloom knows about each language: one TOML file a language, read by `language.py`."""
