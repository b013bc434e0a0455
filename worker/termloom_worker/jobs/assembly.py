"""Makes the pieces of a model that an earlier release stored, out of its shards."""

from sqlalchemy import delete

from termloom_shared.ledger.params import AssemblyParams
from termloom_shared.plain import Json
from termloom_shared.records.artifacts import Artifact
from termloom_shared.records.corpora import CorpusModel, ModelPiece
from termloom_worker.catalogs import hold_pieces, make_catalog
from termloom_worker.running import RunningJob
from termloom_worker.shards import model_shards


def run(job: RunningJob, params: AssemblyParams) -> Json:
    with job.read() as session:
        model = session.get_one(CorpusModel, job.model_id)
        if not session.get_one(Artifact, model.text_id).is_outdated:
            return {}
    made = make_catalog(job, lambda: model_shards(job, model.id), model.settings)
    assert made
    with job.write() as session:
        session.execute(delete(ModelPiece).filter_by(model_id=model.id))
        session.get_one(CorpusModel, model.id).text_id = made[0].id
        hold_pieces(session, model, made[1].catalog)
        return job.finish(session, {})
