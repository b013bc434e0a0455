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
from termloom_shared.documents import covering, live_rows
from termloom_shared.errors import InvalidInput
from termloom_shared.plain import Json
from termloom_shared.records.corpora import DocumentEntry, Shard, ShardState, live_shards, serial_of

_PLACES = select(DocumentEntry.row, DocumentEntry.serial, DocumentEntry.file, DocumentEntry.sent_as).order_by(
    DocumentEntry.row
)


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
    corpus: str, where: Json, file: str | None, start: int, count: int
) -> Iterator[tuple[list[tuple[int, str]], pa.Table]]:
    """Up to `count` matches from the serial `start` on: by shard, their serials and files, and a table."""
    meta_test(where)
    while count:
        with backends().database.snapshot() as session:
            live = select(Shard).filter_by(corpus_id=find_corpus(session, corpus).id, state=ShardState.LIVE)
            shard = session.scalar(
                live.where(Shard.position >= start >> 32).order_by(Shard.position).limit(1)
            )
            if shard is None:
                return
            own = _PLACES.where(DocumentEntry.shard_id == shard.id, DocumentEntry.serial >= start)
            entries = session.connection().execute(own if where or file else own.limit(count)).all()
        start = serial_of(shard.position + 1, 0)
        if file:
            entries = [entry for entry in entries if covering([file], *entry[2:])]
        if entries:
            table, rows = _table(shard), np.array([entry[0] for entry in entries])
            chosen = matching_rows(table, rows, where)[:count]
            count -= len(chosen)
            yield [entries[at][1:3] for at in rows.searchsorted(chosen).tolist()], table.take(chosen)


def _table(shard: Shard) -> pa.Table:
    return load_artifact(DocumentTable, shard.documents_id).table
