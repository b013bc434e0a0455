"""Gives a corpus its analyzer."""

import itertools
from dataclasses import asdict

from termloom_services.analysis.choice import AnalyzerPin, candidates, detect_language, load_analyzer
from termloom_shared.conda import fetch_package
from termloom_shared.records.corpora import Corpus
from termloom_worker.running import RunningJob
from termloom_worker.shards import StoredShard


def pin_analyzer(job: RunningJob, shards: list[StoredShard]) -> None:
    if job.corpus.analyzer_pin:
        return
    sample = itertools.chain.from_iterable(
        shard.documents()["text"][:20].to_pylist() for shard in shards[:20]
    )
    language = job.corpus.language or detect_language(list(sample))
    pin = candidates(language, job.corpus.analyzer)[0]
    with job.write() as session:
        job.corpus = session.get_one(Corpus, job.corpus_id)
        job.corpus.language, job.corpus.analyzer, job.corpus.analyzer_pin = language, pin.name, asdict(pin)


def corpus_analyzer(job: RunningJob):  # type: ignore[no-untyped-def]
    pin = AnalyzerPin(**(job.corpus.analyzer_pin or {}))
    return load_analyzer(pin, fetch_package(pin.package, job.settings.downloads_dir) if pin.package else None)
