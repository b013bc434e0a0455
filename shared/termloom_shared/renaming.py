"""Renames what people judge, in the relations and the unfinished jobs that name it too."""

from collections.abc import Collection

from sqlalchemy import select
from sqlalchemy.orm import Session

from termloom_shared.database import holds
from termloom_shared.errors import Conflict
from termloom_shared.ledger.ledger import Ledger, lane_of
from termloom_shared.ledger.params import (
    ExtractionParams,
    RelationEvaluationParams,
    RelationParams,
    RelearningParams,
    SetTranslationParams,
    ThesaurusEvaluationParams,
    ThesaurusParams,
)
from termloom_shared.plain import Json
from termloom_shared.records.jobs import UNFINISHED, JobRecord, JobState
from termloom_shared.records.judgements import LogOwner
from termloom_shared.records.relations import RelationRecord
from termloom_shared.records.results import RefreshedResult
from termloom_shared.records.sets import SetRecord

# The parameters that name a set, in jobs of any kind.
_SET_FIELDS = ("set", "sets", "rival_sets", "head_set", "tail_set")
# The kinds of job whose `name` is that of a relation, or of a thesaurus.
_KINDS = {
    "relation": [
        one.kind for one in (RelationParams, RelearningParams, ExtractionParams, RelationEvaluationParams)
    ],
    "thesaurus": [one.kind for one in (ThesaurusParams, ThesaurusEvaluationParams)],
    "glossary": [],
}


def naming_corpora(session: Session, corpus_id: str) -> set[str]:
    """The corpus and those that are translating its sets, which a transaction must hold to `rename`."""
    translations = select(JobRecord.corpus_id, JobRecord.params).where(
        JobRecord.state.in_(UNFINISHED), JobRecord.kind == SetTranslationParams.kind
    )
    found = session.execute(translations)
    return {corpus_id, *(one for one, params in found if one and params["source_corpus"] == corpus_id)}


def rename(session: Session, ledger: Ledger, owner: LogOwner, new: str) -> None:
    """A job that is running starts over, as it has read the old name."""
    if new == (old := owner.name):
        return
    corpus_ids = [one for one in naming_corpora(session, owner.corpus_id) if holds(session, one)]
    unfinished = select(JobRecord).where(JobRecord.state.in_(UNFINISHED), JobRecord.corpus_id.in_(corpus_ids))
    # Locked, so that none is claimed with the old name meanwhile.
    jobs = session.scalars(unfinished.with_for_update().execution_options(populate_existing=True)).all()
    code, advice = f"{owner.noun}_exists", "Choose another name."
    if owner.named(session, owner.corpus_id, new):
        raise Conflict(code, f"A {owner.noun} named {new!r} exists. {advice}")
    if maker := next((job for job in jobs if _renamed_params(job, owner, new, old) != job.params), None):
        raise Conflict(code, f"The unfinished job {maker.id} works on a {owner.noun} named {new!r}. {advice}")

    lanes = {}
    if isinstance(owner, RefreshedResult) and owner.lane != owner.lane_for(new):
        lanes = {lane_of(owner.corpus_id, owner.lane): lane_of(owner.corpus_id, owner.lane_for(new))}
    if isinstance(owner, SetRecord):
        owner.hand_over_narrower(session, new)
        for relation in session.scalars(select(RelationRecord).filter_by(corpus_id=owner.corpus_id)):
            relation.definition = _replaced(relation.definition, _SET_FIELDS, old, new)
    for job in jobs:
        params = _renamed_params(job, owner, old, new)
        if job.state == JobState.RUNNING and (params != job.params or job.lane in lanes):
            ledger.put_back(session, job)
        job.params, job.lane = params, lanes.get(job.lane, job.lane)
    owner.name = new
    ledger.dispatch(session)


def _renamed_params(job: JobRecord, owner: LogOwner, old: str, new: str) -> Json:
    if not isinstance(owner, SetRecord):
        return _replaced(job.params, ["name"] if job.kind in _KINDS[owner.noun] else [], old, new)
    params = _replaced(job.params, _SET_FIELDS if job.corpus_id == owner.corpus_id else [], old, new)
    if params.get("source_corpus") == owner.corpus_id:
        params = _replaced(params, ["source_set"], old, new)
    if params.get("definition"):
        params["definition"] = _replaced(params["definition"], _SET_FIELDS, old, new)
    return params


def _replaced(values: Json, fields: Collection[str], old: str, new: str) -> Json:
    """Each field holds a name or a list of names."""

    def replaced(value: object) -> object:
        return list(map(replaced, value)) if isinstance(value, list) else new if value == old else value

    return values | {field: replaced(values[field]) for field in fields if field in values}
