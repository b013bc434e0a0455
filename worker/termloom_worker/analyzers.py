"""Gives a corpus its analyzer. The model goes through the object store, so that all workers have the same."""

import shutil
from dataclasses import asdict

import numpy as np

from termloom_services.analysis.analyzer import Analyzer
from termloom_services.analysis.choice import AnalyzerPin, candidates, load_analyzer
from termloom_services.analysis.detection import detect_language
from termloom_shared.errors import Unavailable
from termloom_shared.plain import digest
from termloom_shared.records.artifacts import Artifact, find_artifact
from termloom_shared.records.corpora import CorpusRecord
from termloom_worker.analyzer_models import NOT_OFFERED, is_at_hand, local_model
from termloom_worker.running import RunningJob
from termloom_worker.shards import StoredShard

_SAMPLED_SHARDS, _SAMPLED_DOCUMENTS = 20, 100
_ANEW = "A corpus keeps its analyzer, so create it anew to use another."


def pin_analyzer(job: RunningJob, shards: list[StoredShard]) -> list[str]:
    """Settles the language and the analyzer for good. Gives notes for the user."""
    if job.corpus.analyzer_pin:
        return []
    language = job.corpus.language or detect_language(_sample(shards))
    pin, shortcoming, notes = _best_to_be_had(job, language)
    with job.write() as session:
        job.corpus = session.get_one(CorpusRecord, job.corpus_id)
        job.corpus.language, job.corpus.analyzer = language, job.corpus.analyzer or pin.name
        job.corpus.analyzer_pin = {**asdict(pin), "note": shortcoming}
    return notes


def corpus_pin(corpus: CorpusRecord) -> AnalyzerPin:
    return AnalyzerPin(
        **{name: value for name, value in (corpus.analyzer_pin or {}).items() if name != "note"}
    )


def corpus_analyzer(job: RunningJob) -> Analyzer:
    pin = corpus_pin(job.corpus)
    folder = job.backends.cache.fetch(_stored_model(job, pin)) if pin.package else None
    return load_analyzer(pin, folder)


def _best_to_be_had(job: RunningJob, language: str) -> tuple[AnalyzerPin, str | None, list[str]]:
    """A failed download fails the job: the corpus must not keep a weaker analyzer because of an outage."""
    pins, reasons = candidates(language, job.corpus.analyzer), []
    for pin in pins:
        try:
            notes = _provide(job, pin)
            break
        except Unavailable as error:
            if pin == pins[-1] or error.code != NOT_OFFERED:
                raise
            reasons.append(error.detail)
    if job.corpus.analyzer or not (reasons or pin.name == "plain"):
        return pin, None, notes
    lacks = ", which does not tag, parse or recognise names" * (pin.name == "plain")
    cause = " ".join(reasons) or (
        "spaCy has no model for this language. Stanza may have one: install the extra `stanza`."
    )
    return pin, f"This corpus ({language}) uses the analyzer {pin.name}{lacks}. {cause} {_ANEW}", notes


def _provide(job: RunningJob, pin: AnalyzerPin) -> list[str]:
    if not pin.package or _find_model(job, pin):
        return []
    downloads = job.settings.downloads_dir
    downloading = not is_at_hand(pin, downloads)
    if downloading:
        with job.write() as session:
            job.backends.ledger.report(session, job.record, f"installing {pin.model}", 0, 1)
    _stored_model(job, pin)
    return [f"Installed the model {pin.model} {pin.version} into {downloads}."] * downloading


def _stored_model(job: RunningJob, pin: AnalyzerPin) -> Artifact:
    if found := _find_model(job, pin):
        return found
    with job.backends.cache.scratch() as scratch:
        shutil.copytree(local_model(pin, job.settings.downloads_dir), scratch, dirs_exist_ok=True)
        return job.store_folder(scratch, "analyzer", None, _recipe(pin))


def _find_model(job: RunningJob, pin: AnalyzerPin) -> Artifact | None:
    with job.read() as session:
        return find_artifact(session, None, _recipe(pin))


def _recipe(pin: AnalyzerPin) -> str:
    return digest("analyzer", pin.package, pin.version)


def _sample(shards: list[StoredShard]) -> list[str]:
    texts = []
    for shard in shards[:: -(-len(shards) // _SAMPLED_SHARDS)]:
        rows = np.unique(np.linspace(0, shard.record.rows - 1, _SAMPLED_DOCUMENTS).astype(int))
        texts += shard.documents()["text"].take(rows).to_pylist()
    return texts
