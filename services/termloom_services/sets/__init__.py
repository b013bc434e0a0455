"""Growing an entity set from seeds and judgements, and finding it in text."""
