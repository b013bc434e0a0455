"""A model starts as a draft that only its job can see, and gets its number when all its parts are there."""

from sqlalchemy import update

from termloom_services.annotation import Text
from termloom_services.corpus.terms.index import TERMS
from termloom_services.training import default_parts
from termloom_shared.plain import RESULTS_VERSION, Json
from termloom_shared.records.artifacts import Artifact
from termloom_shared.records.corpora import CorpusModel, CorpusRecord, ModelShard, current_model, inputs_moved
from termloom_shared.records.relations import RelationRecord
from termloom_shared.records.thesauri import ThesaurusRecord
from termloom_worker.models import StoredModel
from termloom_worker.purging import purge_sets
from termloom_worker.running import RunningJob
from termloom_worker.shards import StoredShard, assembled_text, text_recipe


def build_model(
    job: RunningJob, shards: list[StoredShard], revision: int, settings: Json, preliminary: bool
) -> CorpusModel:
    if job.model_id is None:
        _draft(job, shards, revision, settings, preliminary)
    model = StoredModel(job)
    for part in default_parts(settings) if preliminary else ():
        model.build(part)  # As jobs, they would queue behind all the parsing.
    if not preliminary:
        model.require(*default_parts(settings))
        purge_sets(job, revision)
    return complete_model(job)


def complete_model(job: RunningJob) -> CorpusModel:
    """Builds the default parts that the job's model lacks, and publishes it unless it has a number."""
    model = StoredModel(job)
    model.require(*default_parts(model.settings))
    terms = len(model.get(TERMS).term) if model.has(TERMS) else None
    with job.write() as session:
        record = session.get_one(CorpusModel, job.model_id)
        record.summary, record.results_version = {**record.summary, "terms": terms}, RESULTS_VERSION
        if record.number is None:
            corpus = session.get_one(CorpusRecord, job.corpus_id)
            corpus.models_published += 1
            record.number = corpus.models_published
        inputs_moved(session, job.corpus_id)
    return record


def _draft(
    job: RunningJob, shards: list[StoredShard], revision: int, settings: Json, preliminary: bool
) -> None:
    """Pins a new model, or the current one if nothing has changed."""
    with job.write() as session:
        current = current_model(session, job.corpus_id)
        same_text = current and session.get_one(Artifact, current.text_id).recipe == text_recipe(shards)
        if current and same_text and current.settings == settings:
            for kind in (RelationRecord, ThesaurusRecord):
                same = update(kind).filter_by(corpus_id=job.corpus_id, model_revision=current.revision)
                session.execute(same.values(model_revision=revision))
            current.revision = revision
            job.pin(session, current.id)
            return
        job.backends.ledger.report(session, job.record, "assembling", 0, 1)
    artifact = assembled_text(job, shards)
    summary = _summarize(job.load(Text, artifact), job.corpus)
    with job.write() as session:
        model = CorpusModel(
            corpus_id=job.corpus_id,
            preliminary=preliminary,
            revision=revision,
            settings=settings,
            summary=summary,
            text_id=artifact.id,
        )
        session.add(model)
        session.flush()
        session.add_all(ModelShard(model_id=model.id, shard_id=shard.record.id) for shard in shards)
        job.pin(session, model.id)


def _summarize(text: Text, corpus: CorpusRecord) -> Json:
    return {
        "language": text.language,
        "analyzer": corpus.analyzer,
        "documents": len(text.documents),
        "sentences": len(text.tokens.sentences),
        "parsed_sentences": int(text.parses.covered.sum()),
        "tokens": len(text.tokens.form),
    }
