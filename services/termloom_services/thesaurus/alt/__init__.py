"""The method of the ALT thesis."""
