"""Makes a thesaurus again without the documents that were deleted, or else withdraws it."""

from termloom_services.results.thesaurus import ThesaurusTables
from termloom_shared.errors import DomainError
from termloom_shared.ledger.params import ThesaurusPurgeParams
from termloom_shared.plain import Json
from termloom_shared.records.corpora import CorpusModel
from termloom_shared.records.thesauri import ThesaurusRecord
from termloom_worker.running import RunningJob
from termloom_worker.thesauri import adopt, generate


def run(job: RunningJob, params: ThesaurusPurgeParams) -> Json:
    with job.read() as session:
        record = session.get(ThesaurusRecord, params.id)
        model = session.get_one(CorpusModel, job.model_id)
    if record is None or record.model_revision is None or record.model_revision >= model.revision:
        return {}
    try:
        artifact = generate(job, record.options)
        artifact_id, summary, problem = artifact.id, job.load(ThesaurusTables, artifact).summary(), None
    except DomainError as error:  # Such as a word list that is gone. The build must still succeed.
        artifact_id, summary, problem = None, {}, error.as_problem()
    with job.write() as session:
        if record := session.get(ThesaurusRecord, record.id):
            adopt(session, record, artifact_id, summary, model, problem)
    return {}
