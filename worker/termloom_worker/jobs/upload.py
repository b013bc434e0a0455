"""Reads uploaded files into a corpus's documents."""

from dataclasses import replace

from termloom_services.reading.documents import ReadLimits, ReadOptions, read_files
from termloom_shared.ledger.params import FileParams, ReadingParams, UploadParams
from termloom_shared.plain import Document, Json
from termloom_worker.intake import Intake
from termloom_worker.masking import mask_stored
from termloom_worker.running import RunningJob
from termloom_worker.uploads import UploadedFiles


def run(job: RunningJob, params: UploadParams) -> Json:
    mask_stored(job)
    uploaded = UploadedFiles(job, params.upload)
    files = ((path, name) for name, path, _ in uploaded.each("reading"))
    size = sum(size for _, size in uploaded.index)
    items = read_files(files, size, read_options(job, params), job.progress("reading"))
    if params.is_put:
        items = (replace(one, file="", sent_as="") if isinstance(one, Document) else one for one in items)
    return Intake(job, params, params.stamp).take(items)


def read_options(job: RunningJob, params: FileParams) -> ReadOptions:
    """The corpus's own masks apply to every upload, beside the upload's."""
    corpus, settings = job.corpus, job.settings
    own = params if isinstance(params, ReadingParams) else ReadingParams()
    return ReadOptions(
        language=corpus.language,
        mask=tuple({*corpus.mask, *own.mask}),
        mask_patterns=(*corpus.mask_patterns, *own.mask_patterns),
        mask_key=corpus.mask_key,
        limits=ReadLimits(
            expanded_bytes=settings.max_expanded_bytes,
            expansion_ratio=settings.max_expansion_ratio,
            archive_depth=settings.max_archive_depth,
            document_characters=settings.max_document_characters,
            json_depth=settings.max_json_depth,
        ),
        **params.as_json(FileParams),
    )
