"""Learns relations from verbs, pairs and judgements."""
