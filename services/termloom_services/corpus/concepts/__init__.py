"""What the text says about its terms: which name one thing, what they mean, and what kind each is."""
