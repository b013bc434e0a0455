"""Reads an upload's files: a large upload in pieces, which child jobs read, and any other in one go."""

from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from itertools import accumulate
from pathlib import Path

from termloom_services.reading.cutting import Cutter
from termloom_services.reading.documents import ReadOptions, read_files
from termloom_services.reading.meter import Meter, allowance_for
from termloom_services.reading.packing import Packed, load_listing, packed
from termloom_services.reading.pieces import CannotCut, dump_piece, weight_of
from termloom_shared.collecting import gc_paused
from termloom_shared.ledger.ledger import Order
from termloom_shared.ledger.params import FileParams, PieceReadingParams
from termloom_shared.plain import Json, Skipped, digest
from termloom_worker.running import RunningJob
from termloom_worker.uploads import store_raw

# Starts a pass over the files, whose progress is reported as the given stage.
Files = Callable[[str], Generator[tuple[Path, str], None, None]]

LISTING = "listing.jsonl"

# Pieces grow rather than multiply, as the ledger adds up all children's progress at each report.
_MANY_PIECES, _MOST_GROWTH = 1000, 4


def read_upload(
    job: RunningJob, params: FileParams, options: ReadOptions, files: Files, sizes: list[int]
) -> Iterator[Packed | Skipped]:
    if sum(sizes) > job.settings.upload_piece_bytes:
        # If the corpus gets a mask meanwhile, what was read without it is read again.
        step = f"reading {digest(options.mask, options.mask_patterns)}"
        results = job.fan_out(step, "reading", lambda: _orders(job, params, options, files, sizes))
        if results and all(result["listing"] for result in results):
            return _listed(job, results)
    return packed(read_files(files("reading"), sum(sizes), options, job.progress("reading")))


def _orders(
    job: RunningJob, params: FileParams, options: ReadOptions, files: Files, sizes: list[int]
) -> list[Order]:
    size, least = sum(sizes), job.settings.upload_piece_bytes
    cutter = Cutter(min(max(size // _MANY_PIECES, least), _MOST_GROWTH * least), len(sizes) == 1)
    # Half for the archives here and half for the readers, so that together they stay within the limit.
    half = allowance_for(size, options.limits) // 2
    weights: dict[str, int] = {}
    try:
        with closing(files("cutting")) as opened:
            for piece in cutter.pieces(opened, options, Meter(size, half, job.progress("cutting"))):
                weights[store_raw(job, *dump_piece(piece))] = sum(map(weight_of, piece))
    except CannotCut:
        return []
    total, orders = sum(weights.values()), []
    for (upload, weight), end in zip(weights.items(), accumulate(weights.values()), strict=True):
        reading = PieceReadingParams(
            **params.as_json(FileParams),
            mask=options.mask,
            mask_patterns=options.mask_patterns,
            language=options.language,
            upload=upload,
            before=end - weight,
            allowance=half * weight // total,
        )
        orders.append(Order(reading, weight=weight // 1024))
    return orders


def _listed(job: RunningJob, results: list[Json]) -> Iterator[Packed | Skipped]:
    for done, result in enumerate(results):
        job.progress("storing")(done, len(results))
        artifact = job.backends.artifact(result["listing"])
        chunks = job.backends.store.stream(f"{artifact.prefix}/{LISTING}", artifact.files[LISTING])
        for line in b"".join(chunks).splitlines():
            with gc_paused():
                listing = load_listing(line)
            yield from listing
