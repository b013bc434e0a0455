"""Opens what has been learned about a relation."""

from pathlib import Path
from typing import TypeVar

from termloom_api.context import backends, reading
from termloom_api.finding import find_corpus
from termloom_api.judging import find_log
from termloom_api.upgrades import upgraded
from termloom_services.arrays import tables
from termloom_services.results.mentions import Mentions, Scores
from termloom_shared.judgements.relations import RelationLog
from termloom_shared.plain import Json
from termloom_shared.records.relations import find_relation, learned_artifacts

T = TypeVar("T")


def open_relation(corpus: str, name: str) -> tuple[Mentions, Scores]:
    record = upgraded(lambda session: find_relation(session, find_corpus(session, corpus).id, name))
    candidates, outcome = map(backends().artifact, learned_artifacts(record))
    cache = backends().cache
    return cache.open(candidates, _load_field, Mentions), cache.open(outcome, _load_field, Scores)


def judgements_by_id(corpus: str, name: str) -> dict[str, Json]:
    """By id, with those that the relation has yet to learn from."""
    with reading() as session:
        return find_log(session, RelationLog, corpus, name).states()


def _load_field(kind: type[T], folder: Path) -> T:
    """The artifacts' other fields are for workers. These two are named after their classes."""
    return tables.load(kind, folder / kind.__name__.lower())
