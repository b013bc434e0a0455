"""Turns a job's parameters, and the stored set that they may name, into a query for expansion."""

from dataclasses import replace
from itertools import islice, zip_longest

from sqlalchemy import select
from sqlalchemy.orm import Session

from termloom_services.sets.growth import UNJUDGED_WEIGHT
from termloom_services.sets.ice.spaces import SPACES
from termloom_services.sets.methods import CUT_OFF, DEFAULT, ice_method, method_named
from termloom_services.sets.query import Query
from termloom_shared.errors import Conflict, InvalidInput, NotFound
from termloom_shared.judgements.log import ACCEPT, REJECT, UNDECIDED
from termloom_shared.judgements.sets import judged_terms
from termloom_shared.judgements.terms import JudgedTerms
from termloom_shared.ledger.params import QueryParams
from termloom_shared.records.judgements import ChangeKind
from termloom_shared.records.sets import SetRecord, find_set
from termloom_shared.spelling import fold, term_key
from termloom_worker.running import RunningJob
from termloom_worker.uploaded import uploaded_vectors

_MOST_RIVALS = 500
# Sets that share more of the smaller one's members are kin, like "drugs" and "opioids".
_RIVALS_OVERLAP = 0.05


def query_of(job: RunningJob, params: QueryParams) -> Query:
    judged = _stored_terms(job, params.set, params.rival_sets) if params.set else _given_terms(params)
    query = replace(judged, method=params.method, vectors=params.vectors, options=params.options or {})
    return for_method(job, query, params.min_count)


def for_method(job: RunningJob, query: Query, min_count: int | None) -> Query:
    """Checks the method, sets its cut-off, and finds the vectors that it names if they are a user's."""
    method_named(query.method)
    if query.method == DEFAULT:
        if query.vectors or query.options:
            raise InvalidInput(
                "invalid_request",
                "The default method takes no vectors or options. Name a scorer, such as cosine.",
            )
        return replace(query, min_count=min_count or 1)
    query = replace(query, min_count=min_count or CUT_OFF)
    if (name := ice_method(query).vectors) in SPACES:
        return query
    try:
        return replace(query, options=query.options | {"uploaded": uploaded_vectors(job, name).stored_as})
    except NotFound as error:
        raise NotFound(error.code, f"{error.detail} Trained on request: {', '.join(SPACES)}.") from error


def _given_terms(params: QueryParams) -> Query:
    return Query(params.seeds, params.rejected, params.undecided, params.rivals, _given_weights(params))


def _stored_terms(job: RunningJob, name: str, rival_sets: list[str] | None) -> Query:
    with job.read() as session:
        record = find_set(session, job.corpus_id, name)
        judged = judged_terms(session, record)
        rivals = _rivals(session, record, judged, rival_sets)
    if not record.size:
        raise Conflict(
            "empty_set", f"Set {record.name} has no members to learn from. Accept a term or two first."
        )
    unjudged = {
        one["term"]: UNJUDGED_WEIGHT for one in judged.entries.values() if one["source"] == ChangeKind.GROWTH
    }
    verdicts = judged.terms(ACCEPT), judged.terms(REJECT), judged.terms(UNDECIDED)
    return Query(*verdicts, rivals, unjudged | judged.weights())


def _given_weights(params: QueryParams) -> dict[str, float]:
    """By the spelling in which each term was given. A weight may name its term in another casing."""
    judged = {term: term_key(term) for term in (*params.seeds, *params.rejected)} if params.weights else {}
    keys = {fold(key): key for key in judged.values()} | {key: key for key in judged.values()}
    weights = {}
    for term, weight in (params.weights or {}).items():
        if (key := keys.get(term_key(term), keys.get(fold(term)))) is None:
            raise InvalidInput("unknown_member", f"{term!r} has a weight, but is no seed or rejected term.")
        weights[key] = weight
    return {term: weights[key] for term, key in judged.items() if key in weights}


def rival_members(
    session: Session, record: SetRecord, judged: JudgedTerms, names: list[str] | None, most: int | None = None
) -> list[dict[str, str]]:
    """Each rival's accepted terms by their keys. Unless named, the `most` latest sets are looked at."""
    if names is None:
        others = select(SetRecord).where(SetRecord.corpus_id == record.corpus_id, SetRecord.id != record.id)
        records = session.scalars(others.order_by(SetRecord.updated_at.desc()).limit(most)).all()
    else:
        records = [find_set(session, record.corpus_id, name) for name in names]
    rivals = []
    for other in records:
        members = {
            key: one["term"]
            for key, one in judged_terms(session, other).entries.items()
            if one["verdict"] == ACCEPT
        }
        shared = sum(judged.verdict(key) == ACCEPT for key in members)
        if names or shared <= _RIVALS_OVERLAP * min(len(members), record.size):
            rivals.append(members)
    return rivals


def _rivals(session: Session, record: SetRecord, judged: JudgedTerms, names: list[str] | None) -> list[str]:
    lists = [
        [term for key, term in members.items() if key not in judged.entries]
        for members in rival_members(session, record, judged, names, _MOST_RIVALS // 10)
    ]
    in_turn = (
        term for terms in zip_longest(*(terms[:_MOST_RIVALS] for terms in lists)) for term in terms if term
    )
    return list(islice(in_turn, _MOST_RIVALS))
