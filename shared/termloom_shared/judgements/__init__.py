"""The judgement log that sets, relations and thesauri share, and the rules of each. Start at `log`."""
