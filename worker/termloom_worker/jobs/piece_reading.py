"""Reads one piece of an upload into tables that can become shards, and lists what they hold."""

from dataclasses import replace

from termloom_services.corpus.documents import DocumentTable
from termloom_services.reading.packing import dump_listing, packs
from termloom_services.reading.pieces import CannotCut, load_piece, read_piece
from termloom_shared.ledger.params import PieceReadingParams
from termloom_shared.plain import Json, Skipped
from termloom_worker.intake import refuse_fatal
from termloom_worker.jobs.upload import read_options
from termloom_worker.running import RunningJob
from termloom_worker.spreading import LISTING
from termloom_worker.uploads import UploadedFiles


def run(job: RunningJob, params: PieceReadingParams) -> Json:
    """Without a `listing`, the upload has to be read in one go."""
    options = replace(
        read_options(job, params),
        mask=tuple(params.mask),
        mask_patterns=tuple(params.mask_patterns),
        language=params.language,
    )
    stored = UploadedFiles(job, params.upload)
    piece = load_piece(stored.index, stored.data())
    items = read_piece(piece, options, params.allowance, job.progress("reading"))
    with job.backends.cache.scratch() as folder:
        try:
            with (folder / LISTING).open("wb") as file:
                for pack, listing in packs(items, params.before):
                    for report in (one for one in listing if isinstance(one, Skipped)):
                        refuse_fatal(report)
                    if pack.table is not None:
                        pack.stored_as = job.store(DocumentTable(pack.table), "documents").id
                    file.write(dump_listing(pack, listing))
        except CannotCut:
            return {"listing": None}
        return {"listing": job.store_folder(folder, "listing", job.corpus_id).id}
