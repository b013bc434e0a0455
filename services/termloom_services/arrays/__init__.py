"""Array helpers and stored tables. Nothing here knows about language."""
