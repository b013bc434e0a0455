"""Reads uploaded files into a corpus's documents."""

from collections.abc import Generator
from dataclasses import replace
from pathlib import Path

from sqlalchemy import select

from termloom_services.reading.containers import uncompressed_name
from termloom_services.reading.documents import ReadLimits, ReadOptions, clean_name
from termloom_services.reading.masking import Mask
from termloom_services.reading.packing import Packed
from termloom_shared.documents import among, in_corpus
from termloom_shared.errors import Conflict
from termloom_shared.ledger.params import FileParams, ReadingParams, UploadParams
from termloom_shared.plain import Json
from termloom_shared.records.corpora import DocumentEntry
from termloom_worker.intake import Intake
from termloom_worker.masking import mask_stored
from termloom_worker.running import RunningJob
from termloom_worker.spreading import read_upload
from termloom_worker.uploads import UploadedFiles


def run(job: RunningJob, params: UploadParams) -> Json:
    mask_stored(job)
    uploaded = UploadedFiles(job, params.upload)
    options = read_options(job, params)
    if (params.mask or params.mask_patterns) and not params.mirror and params.on_conflict != "keep":
        _refuse_clear_namesakes(job, options, [name for name, _ in uploaded.index])

    def files(stage: str) -> Generator[tuple[Path, str], None, None]:
        return ((path, name) for name, path, _ in uploaded.each(stage))

    items = read_upload(job, params, options, files, [size for _, size in uploaded.index])
    if params.is_put:
        items = (replace(one, file="", sent_as="") if isinstance(one, Packed) else one for one in items)
    return Intake(job, params, params.stamp).take(items)


def _refuse_clear_namesakes(job: RunningJob, options: ReadOptions, filenames: list[str]) -> None:
    """A file whose name an upload's own mask changes would land beside its unmasked copy."""
    mask = Mask(options.mask, options.mask_patterns)
    names = [name for one in filenames if mask.text(name := uncompressed_name(clean_name(one))) != name]
    stored = in_corpus(select(DocumentEntry.sent_as), job.corpus_id).limit(1)
    with job.read() as session:
        for named in among(DocumentEntry.sent_as, names):
            if name := session.scalar(stored.where(named)):
                raise Conflict(
                    "stored_unmasked",
                    f"{mask.text(name)} is stored without the mask, and would stay so. Nothing was changed. "
                    "Give the mask to the whole corpus (`termloom corpora mask`), or delete that file first.",
                )


def read_options(job: RunningJob, params: FileParams) -> ReadOptions:
    """The corpus's own masks apply to every upload, beside the upload's."""
    corpus, settings = job.corpus, job.settings
    own = params if isinstance(params, ReadingParams) else ReadingParams()
    return ReadOptions(
        language=corpus.language,
        mask=tuple(sorted({*corpus.mask, *own.mask})),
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
