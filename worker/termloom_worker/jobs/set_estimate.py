"""Says how good an open set's tagger is, by the judgements that it held out."""

from termloom_shared.ledger.params import SetEstimateParams
from termloom_shared.plain import Json
from termloom_shared.records.sets import closed_set
from termloom_worker.models import StoredModel
from termloom_worker.running import RunningJob
from termloom_worker.taggers import learnt_taggers, set_states


def run(job: RunningJob, params: SetEstimateParams) -> Json:
    model = StoredModel(job)
    for tagger in learnt_taggers(job, model, set_states(job, [params.set])):
        return {**tagger.estimate, "model": model.label()}
    raise closed_set(params.set)
