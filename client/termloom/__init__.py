"""Python client and command line for Termloom."""

from termloom.client import Client
from termloom.corpora import Corpus
from termloom.errors import ApiError, ConnectionFailed, JobFailed, JobTimeout, TermloomError
from termloom.expansions import Candidate, Expansion
from termloom.jobs import Job

__all__ = [
    "ApiError",
    "Candidate",
    "Client",
    "ConnectionFailed",
    "Corpus",
    "Expansion",
    "Job",
    "JobFailed",
    "JobTimeout",
    "TermloomError",
]
