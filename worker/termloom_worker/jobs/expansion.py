"""One round of proposals for an entity set."""

from termloom_services.expansion.expand import expand
from termloom_services.expansion.query import Query
from termloom_shared.plain import Json, digest
from termloom_worker.models import StoredModel
from termloom_worker.running import RunningJob


def run(job: RunningJob) -> Json:
    model, broker, question = StoredModel(job), job.backends.broker, digest("expansion", job.params)
    answer = broker.cached_answer(model.record.id, question)
    if answer is None:
        answer = expand(model, Query(**job.params))
        broker.cache_answer(model.record.id, question, answer)
    return {**answer, "model": model.label()}
