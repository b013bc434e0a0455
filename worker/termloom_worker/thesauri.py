"""Makes a thesaurus out of a request's options, or finds it made."""

from dataclasses import asdict

from sqlalchemy.orm import Session

from termloom_services.results.word_list import WordList
from termloom_services.thesaurus.building import build_thesaurus, parts_for, thesaurus_of_vectors
from termloom_services.thesaurus.options import Options
from termloom_services.vectors.store import Vectors
from termloom_shared.database import now
from termloom_shared.plain import RESULTS_VERSION, Json, digest
from termloom_shared.records.artifacts import Artifact
from termloom_shared.records.corpora import CorpusModel
from termloom_shared.records.resources import VECTORS, WORD_LIST
from termloom_shared.records.thesauri import ThesaurusRecord
from termloom_worker.models import StoredModel
from termloom_worker.running import RunningJob
from termloom_worker.uploaded import artifact_of

_VERSION = 2  # Raise it whenever the same parts would give another thesaurus.


def options_of(job: RunningJob, fields: Json) -> Options:
    return Options.of({"stop_words": job.corpus.stop_words or None, **fields})


def generate(job: RunningJob, fields: Json) -> Artifact:
    """May suspend the job until the model's parts are built."""
    options = options_of(job, fields)
    list_ids = [artifact_of(job, WORD_LIST, name) for name in fields.get("word_lists", ())]
    model = None if "vectors" in fields else StoredModel(job)
    source = model.text.id if model else artifact_of(job, VECTORS, fields["vectors"])
    inputs = [model.recipe(part) for part in parts_for(options)] if model else job.corpus.language
    recipe = digest("thesaurus", RESULTS_VERSION, _VERSION, source, inputs, list_ids, asdict(options))
    if made := job.reuse(recipe):
        return made
    lists, progress = [job.load(WordList, one) for one in list_ids], job.progress("finding synonyms")
    if model:
        thesaurus = build_thesaurus(model, options, lists, progress=progress)
    else:
        vectors, language = job.load(Vectors, source), job.corpus.language or "und"
        thesaurus = thesaurus_of_vectors(vectors, language, options, lists, progress=progress)
    return job.store(thesaurus, "thesaurus", recipe)


def adopt(
    session: Session,
    record: ThesaurusRecord,
    artifact_id: str | None,
    summary: Json,
    model: CorpusModel | None,
    problem: Json | None = None,
) -> None:
    record.artifact_id, record.summary, record.error = artifact_id, summary, problem
    record.results_version = RESULTS_VERSION
    record.model_number, record.model_revision = (model.number, model.revision) if model else (None, None)
    record.version, record.updated_at = record.version + 1, now(session)
