"""Walks through a corpus's documents as they are now, whatever its model holds."""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from sqlalchemy import select

from termloom_api.context import backends
from termloom_api.finding import find_corpus, load_artifact
from termloom_api.paging import decode_cursor, encode_cursor
from termloom_services.corpus.documents import DocumentTable
from termloom_services.corpus.filters import matching_rows, meta_test
from termloom_shared.documents import ENTRIES, Entry, covering, live_rows
from termloom_shared.errors import InvalidInput
from termloom_shared.plain import Json
from termloom_shared.records.corpora import DocumentEntry, Shard, ShardState, live_shards, serial_of

_PAGE = 1001  # The longest page, and the document after it.


def encode_place(outer: int, inner: int) -> str:
    return encode_cursor(f"{outer}:{inner}")


def decode_place(cursor: str) -> tuple[int, int]:
    if found := re.fullmatch(r"([0-9]{1,9}):([0-9]{1,10})", decode_cursor(cursor, str)):
        return int(found[1]), int(found[2])
    raise InvalidInput("invalid_cursor", "The cursor is not one that this list gave. Start again without it.")


def stored_documents(corpus: str, where: Json) -> Iterator[tuple[np.ndarray, pa.Table]]:
    """Each shard's matching rows and table. A filter that cannot be applied fails before the first."""
    meta_test(where)
    with backends().database.snapshot() as session:
        shards = live_shards(session, find_corpus(session, corpus).id)
        rows = [np.array(live_rows(session, shard), np.int32) for shard in shards]
    if where:
        rows = [matching_rows(_table(shard), live, where) for shard, live in zip(shards, rows, strict=True)]
    yield from zip(rows, map(_table, shards), strict=True)


def documents_from(
    corpus: str, where: Json, file: str | None, start: int
) -> Iterator[tuple[list[Entry], pa.Table]]:
    """Shard by shard, the matching entries from the serial `start` on, however the shards change."""
    meta_test(where)
    while True:
        with backends().database.snapshot() as session:
            later = select(Shard).filter_by(corpus_id=find_corpus(session, corpus).id, state=ShardState.LIVE)
            shard = session.scalar(
                later.where(Shard.position >= start >> 32).order_by(Shard.position).limit(1)
            )
            if shard is None:
                return
            own = ENTRIES.where(DocumentEntry.shard_id == shard.id, DocumentEntry.serial >= start)
            entries = list(
                session.execute(own.order_by(DocumentEntry.row).limit(None if where or file else _PAGE))
            )
        is_cut = len(entries) == _PAGE
        start = entries[-1].serial + 1 if is_cut else serial_of(shard.position + 1, 0)
        by_row = {one.row: one for one in entries if not file or covering([file], one.file, one.sent_as)}
        if by_row:
            table = _table(shard)
            yield [by_row[row] for row in matching_rows(table, np.array(list(by_row)), where).tolist()], table


def _table(shard: Shard) -> pa.Table:
    return load_artifact(DocumentTable, shard.documents_id).table
