"""Merges uploaded lists and dictionaries into one word list."""

from termloom_services.thesaurus.wordlists import read_lists
from termloom_shared.ledger.params import WordListUploadParams
from termloom_shared.plain import Json
from termloom_shared.records.resources import WORD_LIST
from termloom_worker.running import RunningJob
from termloom_worker.uploaded import publish_resource
from termloom_worker.uploads import UploadedFiles


def run(job: RunningJob, params: WordListUploadParams) -> Json:
    files = ((path, name) for name, path, _ in UploadedFiles(job, params.upload).each("reading"))
    merged = read_lists(files, job.corpus.language, params.side)
    return publish_resource(
        job, WORD_LIST, params.name, merged, {"words": len(merged.words), "sources": merged.sources}
    )
