"""Reads a set with the model that its terms are looked up in."""

from collections.abc import Callable
from dataclasses import dataclass

from flask import request
from sqlalchemy.orm import Session

from termloom_api.deletions import Deletions
from termloom_api.freshness import Served, awaited, model_source
from termloom_shared.judgements.sets import SetLog
from termloom_shared.judgements.terms import JudgedTerms
from termloom_shared.plain import Json
from termloom_shared.records.corpora import CorpusModel
from termloom_shared.records.judgements import count_conflicts
from termloom_shared.staleness import Inputs


@dataclass(frozen=True)
class ServedSet:
    log: SetLog
    conflicts: int
    model: Served[CorpusModel | None]
    terms: JudgedTerms | None  # Without those that growth took from documents that have been deleted.

    @property
    def members(self) -> list[Json]:
        return self.terms.members() if self.terms else []


def served_set(
    corpus: str,
    name: str,
    allow_preliminary: bool = False,
    fresh: bool = False,
    with_terms: Callable[[SetLog], bool] = lambda _: True,
) -> ServedSet:
    def read(session: Session, inputs: Inputs, _: list) -> Callable[[], ServedSet]:
        log = SetLog.named(session, inputs.corpus.id, name)
        found = log, count_conflicts(session, log.owner), model_source(session, inputs, allow_preliminary)
        if not with_terms(log):
            return lambda: ServedSet(*found, None)
        states, deletions = log.states(), Deletions.still_stored(session, inputs.corpus)
        grown = log.grown_terms() if deletions.stored else {}
        return lambda: ServedSet(*found, _without_lost(states, grown, deletions))

    # A change neither waits for an earlier release's model to be made again, nor fails with that.
    return awaited(corpus, lambda *_: [None] if request.method == "GET" else [], fresh, read)()


def _without_lost(states: dict[str, Json], grown: dict[str, str], deletions: Deletions) -> JudgedTerms:
    lost = deletions.lost(grown.values())
    for subject, term in grown.items():
        if term in lost:
            states.pop(subject, None)
    return JudgedTerms(states)
