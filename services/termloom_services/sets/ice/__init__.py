"""The vectors and scorers of the ICE thesis, in any combination."""
