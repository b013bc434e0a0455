"""Makes a thesaurus out of a request's options, or finds it made."""

from dataclasses import asdict, replace

from termloom_services.results.thesaurus import ThesaurusTables
from termloom_services.results.word_list import WordList
from termloom_services.thesaurus.building import build_thesaurus, parts_for, thesaurus_of_vectors
from termloom_services.thesaurus.following.updating import can_follow, follow
from termloom_services.thesaurus.options import Options
from termloom_services.vectors.store import Vectors
from termloom_shared.plain import RESULTS_VERSION, Json, digest
from termloom_shared.records.artifacts import Artifact
from termloom_shared.records.resources import VECTORS, WORD_LIST, find_resource, resource_named
from termloom_shared.records.thesauri import ThesaurusRecord, ThesaurusSource
from termloom_worker.models import StoredModel
from termloom_worker.running import RunningJob

_VERSION = 5  # Raise it whenever the same parts would give another thesaurus.


def options_of(job: RunningJob, fields: Json) -> Options:
    return Options.of({"stop_words": job.corpus.stop_words or None, **fields})


def sources_of(job: RunningJob, fields: Json, thesaurus_id: str = "") -> dict[str, str]:
    """The artifacts of the uploads that the options name, by KIND:NAME, or that the thesaurus has kept."""
    sources = {}
    with job.read() as session:
        for kind, name in ThesaurusRecord.resources(fields):
            key = f"{kind}:{name}"
            found = resource_named(session, job.corpus_id, kind, name) or session.get(
                ThesaurusSource, (thesaurus_id, key)
            )
            sources[key] = (found or find_resource(session, job.corpus_id, kind, name)).artifact_id
    for artifact_id in sources.values():
        job.reuse(artifact_id)
    return sources


def generate(job: RunningJob, fields: Json, sources: dict[str, str], previous: str | None = None) -> Artifact:
    """May suspend the job until the model's parts are built. After an increment it updates `previous`."""
    options = options_of(job, fields)
    list_ids = [sources[f"{WORD_LIST}:{name}"] for name in fields.get("word_lists", ())]
    model = None if "vectors" in fields else StoredModel(job)
    source = model.text.id if model else sources[f"{VECTORS}:{fields['vectors']}"]
    inputs = [model.recipe(part) for part in parts_for(options)] if model else job.corpus.language
    request = digest(RESULTS_VERSION, _VERSION, list_ids, asdict(options))
    recipe = digest("thesaurus", request, source, inputs)
    if made := job.reuse(recipe):
        return made
    lists, progress = [job.load(WordList, one) for one in list_ids], job.progress("finding synonyms")
    if model:
        old = _earlier(job, previous) if model.pieces.catalog.history["increments"] else None
        if old and old.origin.get("request") == request and can_follow(model, old):
            thesaurus = follow(model, old, options, lists, progress=progress)
        else:
            thesaurus = build_thesaurus(model, options, lists, progress=progress)
            thesaurus = replace(thesaurus, origin=thesaurus.origin | {"request": request})
    else:
        vectors, language = job.load(Vectors, source), job.corpus.language or "und"
        thesaurus = thesaurus_of_vectors(vectors, language, options, lists, progress=progress)
    return job.store(thesaurus, "thesaurus", recipe)


def _earlier(job: RunningJob, artifact_id: str | None) -> ThesaurusTables | None:
    with job.read() as session:
        artifact = session.get(Artifact, artifact_id) if artifact_id else None
    return job.load(ThesaurusTables, artifact) if artifact and not artifact.is_outdated else None
