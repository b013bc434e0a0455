"""The methods of the ICE thesis: bootstrapping of paths, and growing sets of verbs."""
