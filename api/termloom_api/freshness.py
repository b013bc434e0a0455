"""Finds what an answer is read from, and how stale that is.

Exports wait until their source is fresh. So does an open set's first page of mentions, as its tagger learns
only when asked. Other reads wait only if the source cannot be read at all.
"""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar, cast

from sqlalchemy.orm import Session

from termloom_api.context import backends, writing
from termloom_api.deletions import Deletions
from termloom_api.finding import find_corpus
from termloom_api.jobs import await_end
from termloom_shared.database import now
from termloom_shared.errors import Unavailable
from termloom_shared.plain import Json
from termloom_shared.records.corpora import CorpusModel, CorpusRecord, model_label, no_model
from termloom_shared.refreshing import Freshness, awaited_job, is_fresh
from termloom_shared.staleness import Inputs, StoredResult, describe_result

T = TypeVar("T")
R = TypeVar("R", bound=StoredResult)

_RECHECK_SECONDS, _RETRY_SECONDS = 0.5, 2


@dataclass(frozen=True)
class Served(Generic[T]):
    """A model, a relation or a thesaurus."""

    record: T
    corpus: CorpusRecord
    labels: Json  # The fields by which an answer names it, and says why it is stale.
    deletions: Deletions

    def answer(self, fields: Json) -> Json:
        return self.deletions.left_out_of(fields) | self.labels


def model_source(
    session: Session, inputs: Inputs, allow_preliminary: bool = False
) -> Served[CorpusModel | None]:
    corpus, model = inputs.corpus, inputs.model
    if model is None or model.is_outdated or (model.preliminary and not allow_preliminary):
        return Served(None, corpus, {"model": None, "stale": []}, Deletions())
    labels = {"model": model_label(session, model), "stale": inputs.model_causes}
    return Served(model, corpus, labels, Deletions.after(session, corpus, model.revision))


def served_model(corpus: str, allow_preliminary: bool = False, fresh: bool = False) -> Served[CorpusModel]:
    source = awaited(
        corpus,
        lambda *_: [None],
        fresh,
        lambda session, inputs, _: model_source(session, inputs, allow_preliminary),
    )
    if source.record is None:
        raise no_model(source.corpus)
    return cast(Served[CorpusModel], source)


def served_result(corpus: str, find: Callable[[Session, str], R], fresh: bool = False) -> Served[R]:
    """`find` gets the corpus's id."""

    def read(session: Session, inputs: Inputs, found: list[R]) -> Served[R]:
        [result] = found
        deletions = Deletions.after(session, inputs.corpus, result.model_revision)
        return Served(result, inputs.corpus, {"stale": inputs.causes(result)}, deletions)

    return awaited(corpus, lambda session, inputs: [find(session, inputs.corpus.id)], fresh, read)


def described_results(corpus: str, find: Callable[[Session, str], Json]) -> Json:
    """A page of relations or of thesauri, which `find` gives for the corpus's id."""
    with backends().database.snapshot() as session:
        inputs = Inputs(session, find_corpus(session, corpus).id)
        found = find(session, inputs.corpus.id)
        items = [describe_result(session, result, inputs) for result in found["items"]]
        quoting = [item for item in items if item["error"]]
        deletions = Deletions.still_stored(session, inputs.corpus) if quoting else Deletions()
    if redaction := deletions.redaction:
        for item in quoting:
            item["error"] = redaction.apply_to_problem(item["error"], deletions.since)
    return found | {"items": items}


def described_result(corpus: str, find: Callable[[Session, str], StoredResult]) -> Json:
    page = described_results(corpus, lambda session, corpus_id: {"items": [find(session, corpus_id)]})
    return page["items"][0]


def awaited(
    corpus: str,
    find: Callable[[Session, Inputs], list],
    fresh: bool,
    read: Callable[[Session, Inputs, list], T],
    caught_up: bool = False,
) -> T:
    """Holds the request until the results that `find` gives will do; None among them is the model.

    `caught_up` is like `fresh`, but does not wait for deleted text to be purged.
    """

    def wanted_at(inputs: Inputs, asked_at: float) -> Freshness:
        return Freshness(asked_at, inputs.corpus.revision if fresh else 0, inputs=fresh or caught_up)

    deadline, wanted = time.monotonic() + backends().settings.refresh_wait_seconds, None
    while True:
        with backends().database.snapshot() as session:
            inputs = Inputs(session, find_corpus(session, corpus).id)
            found = find(session, inputs)
            if all(is_fresh(inputs, one, wanted or wanted_at(inputs, math.inf)) for one in found):
                return read(session, inputs, found)
        with writing() as session:
            inputs = Inputs(session, find_corpus(session, corpus).id)
            wanted = wanted or wanted_at(inputs, now(session))
            jobs = [
                awaited_job(session, backends().ledger, inputs.corpus.id, one, wanted)
                for one in find(session, inputs)
            ]
        if job_id := next(filter(None, jobs), None):
            left = deadline - time.monotonic()
            if left <= 0 or not await_end(job_id, min(left, _RECHECK_SECONDS)):
                detail = "What this call reads is being brought up to date. Try again soon."
                raise Unavailable("refreshing", detail, job=job_id, retry_after=_RETRY_SECONDS)
