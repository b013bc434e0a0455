"""Expands a set without a judge and, if it is a stored one, adds what was found."""

from termloom_services.sets.growth import grow
from termloom_shared.judgements.sets import SetLog
from termloom_shared.ledger.params import SetGrowthParams
from termloom_shared.plain import Json
from termloom_shared.records.judgements import ChangeKind
from termloom_shared.records.sets import find_set
from termloom_worker.models import StoredModel
from termloom_worker.querying import query_of
from termloom_worker.running import RunningJob


def run(job: RunningJob, params: SetGrowthParams) -> Json:
    model, query, size = StoredModel(job), query_of(job, params), params.size
    if params.set:  # Aliases are seeds, but no members of their own.
        with job.read() as session:
            size += len(query.seeds) - find_set(session, job.corpus_id, params.set).size
    result = grow(model, query, size, params.stop_at_drift, job.progress("growing"))
    result["model"] = model.label()
    if not params.set:
        return result
    with job.write() as session:
        log = SetLog.named(session, job.corpus_id, params.set)  # It may have been deleted meanwhile.
        request = {"accept": [found["term"] for found in result["added"]]}
        return job.finish(session, result | log.add(ChangeKind.GROWTH, request))
