"""The default method: a classifier of candidates, from seeds and judgements."""
