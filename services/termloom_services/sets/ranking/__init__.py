"""The default method: ranks the terms for a set, anew in each round."""
