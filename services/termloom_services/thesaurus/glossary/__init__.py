"""The glossary: ranked terms, folded into concepts and described. Start at `compiling.py`."""
