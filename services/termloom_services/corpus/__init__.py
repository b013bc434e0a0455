"""What sets, relations and thesauri share: words, the matcher, terms and their contexts."""
