"""The default method and the method `encoder`: weighs many features of each pair of words."""
