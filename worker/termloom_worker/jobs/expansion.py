"""One round of proposals for an entity set."""

from termloom_services.sets.expand import expand
from termloom_shared.plain import Json, digest
from termloom_worker.models import StoredModel
from termloom_worker.querying import query_of
from termloom_worker.running import RunningJob


def run(job: RunningJob) -> Json:
    model, broker, query = StoredModel(job), job.backends.broker, query_of(job)
    question = digest("expansion", vars(query))
    answer = broker.cached_answer(model.record.id, question)
    if answer is None:
        answer = expand(model, query)
        broker.cache_answer(model.record.id, question, answer)
    return {**answer, "model": model.label()}
