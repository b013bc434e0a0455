"""Reads a set with the model that its terms are looked up in."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from flask import request
from sqlalchemy.orm import Session

from termloom_api.concepts import Linked, current_concepts
from termloom_api.deletions import Deletions
from termloom_api.finding import load_part
from termloom_api.freshness import Served, awaited, model_source
from termloom_services.corpus.examples import describe_occurrences
from termloom_services.corpus.words import WORDS
from termloom_services.parts import TEXT
from termloom_services.results.concordance import in_documents
from termloom_services.results.merging import merge_members
from termloom_services.results.spans import find_spans
from termloom_shared.errors import InvalidInput, Unavailable
from termloom_shared.judgements.log import ACCEPT
from termloom_shared.judgements.mention_edits import describe_span, subject_of, verdicts_in
from termloom_shared.judgements.sets import SetLog
from termloom_shared.judgements.terms import JudgedTerms
from termloom_shared.plain import Json
from termloom_shared.records.corpora import CorpusModel, CorpusRecord, no_model
from termloom_shared.records.judgements import count_conflicts
from termloom_shared.staleness import Inputs

_NAME_LISTS = ("aliases", "linked", "gained")


@dataclass(frozen=True)
class ServedSet:
    log: SetLog
    conflicts: int
    model: Served[CorpusModel | None]
    terms: JudgedTerms | None  # Without those that growth took from documents that have been deleted.

    @cached_property
    def members(self) -> list[Json]:
        return self.merged(Linked.SURE)

    def merged(self, linked: Linked) -> list[Json]:
        if not self.terms:
            return []
        concepts = current_concepts(self.model.corpus.id, self.model.record, linked)
        members = merge_members(concepts, self.terms, self.log.owner.open)
        gained = {name for member in members for name in member["linked"]} - set(self.terms.terms(ACCEPT))
        if lost := self.model.deletions.lost(gained):
            for member in members:
                member |= {one: [name for name in member[one] if name not in lost] for one in _NAME_LISTS}
        return members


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


def judging_mentions(corpus: str, name: str, body: Json) -> Callable[[SetLog], int | None]:
    """The change that a loaded `SetMentionJudgements` asks for. Its spans are looked up beforehand."""
    source = served_set(corpus, name, with_terms=lambda _: False).model
    if source.record is None:
        raise no_model(source.corpus)
    text, words = load_part(source.record, TEXT), load_part(source.record, WORDS)
    spans = [span for span, _ in verdicts_in(body)]
    found = in_documents(text, find_spans(text, words, spans), {}, source.deletions.documents)
    places = {subject_of(place): place for place in describe_occurrences(text, words, found)}

    def change(log: SetLog) -> int | None:
        if unknown := next((span for span in spans if subject_of(span) not in places), None):
            raise InvalidInput(
                "unknown_span",
                f"{describe_span(unknown)} is no run of whole words in the model, so nothing was stored. "
                "Offsets count characters in the document, and one that is new or replaced needs a build.",
            )
        if log.session.get_one(CorpusRecord, source.corpus.id).purge_revision > source.corpus.purge_revision:
            detail = "Documents have just been deleted or replaced. Send the request again."
            raise Unavailable("changed_meanwhile", detail, retry_after=0)
        return log.judge_mentions(body, places)

    return change


def _without_lost(states: dict[str, Json], grown: dict[str, str], deletions: Deletions) -> JudgedTerms:
    lost = deletions.lost(grown.values())
    for subject, term in grown.items():
        if term in lost:
            states.pop(subject, None)
    return JudgedTerms(states)
