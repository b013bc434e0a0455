"""Opens what has been learned about a relation."""

from pathlib import Path
from typing import TypeVar

from sqlalchemy import select

from termloom_api.context import backends, reading
from termloom_api.finding import find_corpus
from termloom_api.upgrades import upgraded
from termloom_services.arrays import tables
from termloom_services.results.mentions import Mentions, Scores
from termloom_shared.records.relations import RelationJudgement, find_relation, learned_artifacts

T = TypeVar("T")


def open_relation(corpus: str, name: str) -> tuple[Mentions, Scores]:
    record = upgraded(lambda session: find_relation(session, find_corpus(session, corpus).id, name))
    candidates, outcome = map(backends().artifact, learned_artifacts(record))
    cache = backends().cache
    return cache.open(candidates, _load_field, Mentions), cache.open(outcome, _load_field, Scores)


def judged_ids(corpus: str, name: str) -> list[str]:
    """With those that the relation has yet to learn from."""
    with reading() as session:
        relation = find_relation(session, find_corpus(session, corpus).id, name)
        return list(
            session.scalars(select(RelationJudgement.id).where(RelationJudgement.relation_id == relation.id))
        )


def _load_field(kind: type[T], folder: Path) -> T:
    """The artifacts' other fields are for workers. These two are named after their classes."""
    return tables.load(kind, folder / kind.__name__.lower())
