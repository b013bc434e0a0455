"""Turns a job's parameters, and the stored set that they may name, into a query for expansion."""

from dataclasses import replace

from termloom_services.results.merging import merge_members
from termloom_services.sets.ice.spaces import SPACES
from termloom_services.sets.methods import CUT_OFF, DEFAULT, ice_method, method_named
from termloom_services.sets.query import Query, in_turn
from termloom_shared.errors import Conflict, InvalidInput, NotFound
from termloom_shared.judgements.log import ACCEPT, REJECT, UNDECIDED
from termloom_shared.judgements.sets import judged_terms
from termloom_shared.ledger.params import ExpansionParams, QueryParams
from termloom_shared.plain import Json
from termloom_shared.records.sets import find_set
from termloom_shared.spelling import fold, term_key
from termloom_worker.concepts import current_concepts
from termloom_worker.models import StoredModel
from termloom_worker.open_sets import rivals_of, weights_of
from termloom_worker.running import RunningJob
from termloom_worker.uploaded import uploaded_vectors


def query_of(job: RunningJob, params: QueryParams) -> Query:
    judged = _stored_terms(job, params.set, params.rival_sets) if params.set else _given_terms(params)
    # Only a judge gains from doubtful terms, and the thesis's methods stay as it has them.
    asks = judged.open and isinstance(params, ExpansionParams) and params.method == DEFAULT
    query = replace(
        judged, open=asks, method=params.method, vectors=params.vectors, options=params.options or {}
    )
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
        rivals = rivals_of(session, record, judged, rival_sets)
        members = merge_members(current_concepts(job, session, job.corpus_id), judged, record.open)
    if not record.size:
        raise Conflict(
            "empty_set", f"Set {record.name} has no members to learn from. Accept a term or two first."
        )
    # A name that only the text has linked may be proposed: the tagger learns from it once it is judged.
    linked = [name for member in members for name in member["linked"] if name not in member["gained"]]
    settled = [name for name in linked if term_key(name) not in judged.entries]
    verdicts = judged.terms(ACCEPT), judged.terms(REJECT), judged.terms(UNDECIDED) + settled
    return Query(*verdicts, in_turn(rivals), weights_of(judged), open=record.open)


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


def label_for(model: StoredModel, query: Query) -> Json:
    """ICE's vectors are trained on the corpus's sample."""
    return model.label() if query.method == DEFAULT else model.sampled_label()
