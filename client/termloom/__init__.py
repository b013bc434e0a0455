"""Python client and command line for Termloom."""

from termloom.client import Client
from termloom.corpora import Corpus
from termloom.errors import ApiError, ConnectionFailed, JobFailed, JobTimeout, TermloomError
from termloom.expansions import Candidate, Expansion
from termloom.jobs import Job
from termloom.relations import Relation
from termloom.sets import EntitySet
from termloom.thesauri import Thesaurus

__all__ = [
    "ApiError",
    "Candidate",
    "Client",
    "ConnectionFailed",
    "Corpus",
    "EntitySet",
    "Expansion",
    "Job",
    "JobFailed",
    "JobTimeout",
    "Relation",
    "TermloomError",
    "Thesaurus",
]
