"""The job ledger: SQL decides what runs, where, and whose result counts."""
