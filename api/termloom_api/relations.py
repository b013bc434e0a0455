"""Opens what has been learned about a relation."""

from functools import partial
from pathlib import Path
from typing import TypeVar

from termloom_api.context import backends, reading
from termloom_api.freshness import Served, described_result, served_result
from termloom_api.judging import find_log
from termloom_services.arrays import tables
from termloom_services.results.mentions import Mentions, Scores, without_documents
from termloom_shared.judgements.relations import RelationLog
from termloom_shared.plain import Json
from termloom_shared.records.relations import RelationRecord, find_relation, learned_artifacts

T = TypeVar("T")


def served_relation(corpus: str, name: str, fresh: bool = False) -> Served[RelationRecord]:
    return served_result(corpus, partial(find_relation, name=name), fresh)


def described_relation(corpus: str, name: str) -> Json:
    return described_result(corpus, partial(find_relation, name=name))


def open_relation(source: Served[RelationRecord]) -> tuple[Mentions, Scores]:
    """Without the mentions in deleted documents."""
    candidates, outcome = learned_artifacts(source.record)
    mentions = backends().open(candidates, _load_field, Mentions)
    scores = backends().open(outcome, _load_field, Scores)
    return without_documents(mentions, scores, source.deletions.documents, source.deletions.lost)


def judgements_by_id(corpus: str, name: str) -> dict[str, Json]:
    """By id, with those that the relation has yet to learn from."""
    with reading() as session:
        return find_log(session, RelationLog, corpus, name).states()


def _load_field(kind: type[T], folder: Path) -> T:
    """The artifacts' other fields are for workers. These two are named after their classes."""
    return tables.load(kind, folder / kind.__name__.lower())
