"""Members that were merged by themselves: no log holds that, so requests have to work it out."""

from collections.abc import Sequence
from functools import partial

from termloom_api.concepts import current_concepts
from termloom_api.context import backends
from termloom_api.finding import find_corpus
from termloom_api.freshness import model_source
from termloom_api.sets import ServedSet, served_set
from termloom_services.results.concepts import Concepts
from termloom_services.results.merging import merge_members
from termloom_shared.judgements.log import ACCEPT, REJECT, UNDECIDED
from termloom_shared.judgements.sets import SetLog
from termloom_shared.judgements.terms import JudgedTerms
from termloom_shared.plain import Json
from termloom_shared.recent import Recent
from termloom_shared.records.corpora import CorpusModel
from termloom_shared.records.sets import SetRecord
from termloom_shared.schemas.sets import MOST_LISTED
from termloom_shared.spelling import term_key
from termloom_shared.staleness import Inputs

_ENDING = (REJECT, UNDECIDED, "forget")
_sizes: Recent[int] = Recent(10_000)


def merged_sizes(corpus: str, records: Sequence[SetRecord]) -> dict[str, int]:
    """By id, of the sets that are small enough to be listed. It waits for no model."""
    with backends().database.snapshot() as session:
        source = model_source(session, Inputs(session, find_corpus(session, corpus).id), True)
        logs = [SetLog(session, record) for record in records if 1 < record.size <= MOST_LISTED]
    inputs = source.corpus.synonyms_version, source.record and source.record.id
    return {
        log.owner.id: _sizes.get(
            log.owner.id, (log.owner.version, inputs), partial(_merged_size, log.owner, source.record)
        )
        for log in logs
        if log.term_count <= MOST_LISTED
    }


def with_linked_names(corpus: str, name: str, body: Json) -> Json:
    """A loaded `SetJudgements`, in which a member's linked names are treated as its other aliases are."""
    adjusted = [*body.get("split", ()), *body.get("weights", ())]
    named = [term for field in _ENDING for term in body.get(field, ())]
    named += [*adjusted, *(member for member, _ in body.get("apart", ()))]
    if not named:
        return body
    found = served_set(corpus, name, True, with_terms=lambda log: log.term_count <= MOST_LISTED)
    terms, members = (found.terms, found.members) if found.terms else _around(found, named)
    linked = {term_key(member["term"]): member["linked"] for member in members}
    label_of = {term_key(alias): member["term"] for member in members for alias in member["linked"]}
    gained = label_of.keys() - terms.entries.keys()
    decided = {term_key(term) for field in (ACCEPT, *_ENDING) for term in body.get(field, ())}
    decided |= {
        term_key(term) for one in body.get("merge", ()) for term in (one["label"], *one.get("terms", ()))
    }
    staying = decided | gained | set(map(term_key, body.get("split", ())))
    staying_apart = {frozenset(map(term_key, pair)) for pair in terms.pairs_apart()}

    body = dict(body)
    for field in _ENDING:
        body[field] = [*body.get(field, ())] + [
            alias
            for key in map(term_key, body.get(field, ()))
            for alias in linked.get(key, ())
            if term_key(alias) not in staying and frozenset((key, term_key(alias))) not in staying_apart
        ]
    unjudged = gained - decided
    body[ACCEPT] = [*body.get(ACCEPT, ()), *(term for term in adjusted if term_key(term) in unjudged)]
    body["apart"] = [
        _said_of_label(label_of[term_key(member)], member, other)
        if term_key(member) in unjudged
        else [member, other]
        for member, other in body.get("apart", ())
    ]
    return body


def _said_of_label(label: str, alias: str, other: str) -> list[str]:
    return [label, alias if term_key(other) == term_key(label) else other]


def _around(found: ServedSet, named: list[str]) -> tuple[JudgedTerms, list[Json]]:
    """Of a large set, only the members with these names, and those that are linked to them."""
    record = found.log.owner
    concepts = current_concepts(record.corpus_id, found.model.record, but_set=record.id)
    with backends().database.snapshot() as session:
        loaded = SetLog(session, record).loaded
        loaded.load(set(map(term_key, named)))
        own = [entry["term"] for entry in JudgedTerms(loaded.states).entries.values()]
        loaded.load(_linked_subjects(concepts, named + own))
    terms = JudgedTerms(loaded.states)
    return terms, merge_members(concepts, terms, record.open)


def _linked_subjects(concepts: Concepts, terms: list[str]) -> set[str]:
    return {term_key(name.term) for key in concepts.keys(terms) for name in concepts.names_of(key)}


def _merged_size(record: SetRecord, model: CorpusModel | None) -> int:
    with backends().database.snapshot() as session:
        terms = JudgedTerms(SetLog(session, record).states())
    return len(merge_members(current_concepts(record.corpus_id, model), terms, record.open))
