"""A model starts as a draft that only its job can see, and is published when it gets its number."""

from sqlalchemy import update

from termloom_services.corpus.segments import SEGMENT_TEXT, TERM_TABLE
from termloom_services.pieces import Pieces
from termloom_shared.plain import RESULTS_VERSION, Json
from termloom_shared.records.corpora import (
    CorpusModel,
    CorpusRecord,
    ModelShard,
    inputs_moved,
    require_model,
)
from termloom_shared.records.relations import RelationRecord
from termloom_shared.records.thesauri import ThesaurusRecord
from termloom_worker.catalogs import hold_pieces, make_catalog
from termloom_worker.models import StoredModel
from termloom_worker.purging import purge_sets
from termloom_worker.running import RunningJob
from termloom_worker.shards import StoredShard


def build_model(
    job: RunningJob, shards: list[StoredShard], revision: int, settings: Json, *, full: bool = False
) -> CorpusModel:
    """One with the setting `quick` is preliminary."""
    if job.model_id is None:
        _draft(job, shards, revision, settings, full)
    if not settings.get("quick"):
        StoredModel(job)  # An earlier release's draft is made anew first.
        purge_sets(job, revision)
    return complete_model(job)


def complete_model(job: RunningJob) -> CorpusModel:
    """Brings the job's model up to this release, and publishes it unless it has a number."""
    terms = len(StoredModel(job).pieces.one(TERM_TABLE))
    with job.write() as session:
        record = session.get_one(CorpusModel, job.model_id)
        record.summary, record.results_version = {**record.summary, "terms": terms}, RESULTS_VERSION
        if record.number is None:
            corpus = session.get_one(CorpusRecord, job.corpus_id)
            corpus.models_published += 1
            record.number = corpus.models_published
        inputs_moved(session, job.corpus_id)
    return record


def _draft(job: RunningJob, shards: list[StoredShard], revision: int, settings: Json, full: bool) -> None:
    """Pins a new model, or the current one if nothing has changed."""
    if not (made := make_catalog(job, lambda: shards, settings, full=full)):
        return _keep_current(job, revision)
    artifact, pieces = made
    summary = _summarize(pieces, job.corpus)
    with job.write() as session:
        model = CorpusModel(
            corpus_id=job.corpus_id,
            preliminary=bool(settings.get("quick")),
            revision=revision,
            settings=settings,
            summary=summary,
            text_id=artifact.id,
        )
        session.add(model)
        session.flush()
        session.add_all(ModelShard(model_id=model.id, shard_id=shard.record.id) for shard in shards)
        hold_pieces(session, model, pieces.catalog)
        return job.pin(session, model.id)


def _keep_current(job: RunningJob, revision: int) -> None:
    with job.write() as session:
        current = require_model(session, job.corpus)
        for kind in (RelationRecord, ThesaurusRecord):
            same = update(kind).filter_by(corpus_id=job.corpus_id, model_revision=current.revision)
            session.execute(same.values(model_revision=revision))
        current.revision = revision
        job.pin(session, current.id)


def _summarize(pieces: Pieces, corpus: CorpusRecord) -> Json:
    texts = pieces.all(SEGMENT_TEXT)
    return {
        "language": pieces.catalog.language,
        "analyzer": corpus.analyzer,
        "documents": sum(len(text.documents) for text in texts),
        "sentences": sum(len(text.repeated) for text in texts),
        "parsed_sentences": sum(int(text.parses.covered.sum()) for text in texts),
        "tokens": sum(len(text.tokens.form) for text in texts),
        "increments": pieces.catalog.history["increments"],
    }
