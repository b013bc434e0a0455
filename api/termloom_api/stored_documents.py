"""Walks through a corpus's documents as they are now, whatever its model holds."""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from termloom_api.context import reading
from termloom_api.finding import find_corpus, load_artifact
from termloom_api.paging import decode_cursor, encode_cursor
from termloom_services.corpus.documents import DocumentTable
from termloom_services.corpus.filters import matching_rows, meta_test
from termloom_shared.documents import live_rows
from termloom_shared.errors import InvalidInput
from termloom_shared.plain import Json
from termloom_shared.records.corpora import live_shards


def encode_place(outer: int, inner: int) -> str:
    return encode_cursor(f"{outer}:{inner}")


def decode_place(cursor: str) -> tuple[int, int]:
    if found := re.fullmatch(r"([0-9]{1,9}):([0-9]{1,10})", decode_cursor(cursor, str)):
        return int(found[1]), int(found[2])
    raise InvalidInput("invalid_cursor", "The cursor is not one that this list gave. Start again without it.")


def stored_documents(
    corpus: str, where: Json, start: tuple[int, int] = (0, 0)
) -> Iterator[tuple[int, np.ndarray, pa.Table]]:
    """Each shard's position, matching rows and table, from the position and row `start` on."""
    meta_test(where)
    with reading() as session:
        shards = [s for s in live_shards(session, find_corpus(session, corpus).id) if s.position >= start[0]]
        thinned = {s.id: np.array(live_rows(session, s), np.int64) for s in shards if s.live_rows < s.rows}
    for shard in shards:
        rows = thinned.get(shard.id, np.arange(shard.rows))
        if shard.position == start[0]:
            rows = rows[rows >= start[1]]
        table = load_artifact(DocumentTable, shard.documents_id).table
        yield shard.position, matching_rows(table, rows, where), table
