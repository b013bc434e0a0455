"""Expands a set without a judge and, if it is a stored one, adds what was found."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from termloom_services.sets.growth import grow
from termloom_shared.judgements.sets import SetLog, judged_terms
from termloom_shared.ledger.params import SetGrowthParams
from termloom_shared.plain import Json
from termloom_shared.records.judgements import ChangeKind
from termloom_shared.records.sets import SetRecord, find_set
from termloom_shared.spelling import term_key
from termloom_worker.models import StoredModel
from termloom_worker.open_sets import rival_members
from termloom_worker.querying import label_for, query_of
from termloom_worker.running import RunningJob


def run(job: RunningJob, params: SetGrowthParams) -> Json:
    model, query, size, rivals = StoredModel(job), query_of(job, params), params.size, []
    if params.set:
        with job.read() as session:
            record = find_set(session, job.corpus_id, params.set)
            size += len(query.seeds) - record.size  # Aliases are seeds, but no members of their own.
            rivals = [list(members.values()) for members in _rivals(session, record, params)]
            versions = _versions_of_others(session, record)
    result = grow(model, query, size, params.stop_at_drift, job.progress("growing"), rivals)
    result["model"] = label_for(model, query)
    if not params.set:
        return result
    with job.write() as session:
        record = find_set(session, job.corpus_id, params.set)  # It may have been deleted meanwhile.
        if _versions_of_others(session, record) != versions:  # A rival may have grown at the same time.
            taken = {key for members in _rivals(session, record, params) for key in members}
            result["added"] = [found for found in result["added"] if term_key(found["term"]) not in taken]
        log = SetLog.named(session, job.corpus_id, params.set)
        request = {"accept": [found["term"] for found in result["added"]]}
        return job.finish(session, result | log.add(ChangeKind.GROWTH, request))


def _versions_of_others(session: Session, record: SetRecord) -> dict[str, int]:
    others = select(SetRecord).where(SetRecord.corpus_id == record.corpus_id, SetRecord.id != record.id)
    return {other.id: other.version for other in session.scalars(others)}


def _rivals(session: Session, record: SetRecord, params: SetGrowthParams) -> list[dict[str, str]]:
    return rival_members(session, record, judged_terms(session, record), params.rival_sets)
