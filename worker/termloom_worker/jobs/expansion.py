"""One round of proposals for an entity set."""

from dataclasses import replace

from termloom_services.sets.expand import expand
from termloom_shared.ledger.params import ExpansionParams
from termloom_shared.plain import RESULTS_VERSION, Json, digest
from termloom_worker.models import StoredModel
from termloom_worker.querying import label_for, query_of
from termloom_worker.running import RunningJob


def run(job: RunningJob, params: ExpansionParams) -> Json:
    model, broker = StoredModel(job), job.backends.broker
    query = replace(query_of(job, params), limit=params.limit)
    question = digest("expansion", RESULTS_VERSION, vars(query))
    answer = broker.cached_answer(model.record.id, question)
    if answer is None:
        answer = expand(model, query)
        broker.cache_answer(model.record.id, question, answer)
    return {**answer, "model": label_for(model, query)}
