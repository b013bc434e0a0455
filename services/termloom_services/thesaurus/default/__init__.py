"""The default method and the method `encoder`: weighs many clues about each pair of words."""
