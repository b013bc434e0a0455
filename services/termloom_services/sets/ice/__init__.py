"""Set expansion by the methods of the ICE thesis: its vectors and scorers, in any combination."""
