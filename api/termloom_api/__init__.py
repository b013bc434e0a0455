"""The HTTP API: validates, commits, enqueues."""
