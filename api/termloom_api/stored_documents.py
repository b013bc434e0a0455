"""Walks through a corpus's documents as they are now, whatever its model holds.

Shards are rewritten and dropped at any time, so a walk looks up one at a time and goes on by the serial.
"""

import re
from collections.abc import Iterator
from functools import cache, partial

import numpy as np
import pyarrow as pa
from sqlalchemy import select
from sqlalchemy.orm import Session

from termloom_api.context import backends, reading
from termloom_api.finding import find_corpus, load_artifact
from termloom_api.paging import decode_cursor, encode_cursor, invalid_cursor
from termloom_services.arrays.hashes import HashSet
from termloom_services.corpus.documents import DocumentTable
from termloom_services.corpus.filters import matching_rows, meta_test
from termloom_shared.documents import among, covering, entries_named, live_rows
from termloom_shared.errors import NotFound
from termloom_shared.plain import Json
from termloom_shared.records.corpora import DocumentEntry, Shard, ShardState, serial_of

_ROWS = select(DocumentEntry.row).order_by(DocumentEntry.row)


def encode_place(outer: int, inner: int) -> str:
    return encode_cursor(f"{outer}:{inner}")


def decode_place(cursor: str) -> tuple[int, int]:
    if found := re.fullmatch(r"([0-9]{1,9}):([0-9]{1,10})", decode_cursor(cursor, str)):
        return int(found[1]), int(found[2])
    raise invalid_cursor()


def find_document(corpus: str, document: str) -> tuple[Shard, int]:
    with backends().database.snapshot() as session:
        for entry in entries_named(session, find_corpus(session, corpus).id, [document]):
            return session.get_one(Shard, entry.shard_id), entry.row
    raise NotFound("document_not_found", f"Corpus {corpus} has no document {document!r}. Check the id.")


def stored_document(corpus: str, document: str) -> pa.Table:
    while True:
        shard, row = find_document(corpus, document)
        if (table := _table(shard)) is not None:
            return table.slice(row, 1)


def stored_documents(corpus: str, where: Json) -> Iterator[pa.Table]:
    """The matches, each id once. A filter that cannot be applied fails before the first."""
    meta_test(where)
    matches = {
        (shard.id, shard.live_rows): matching_rows(table, rows, where).astype(np.int32)
        for shard, rows, table in (_shards(corpus) if where else ())
    }
    given = HashSet()  # A document that is replaced meanwhile comes again at the end.
    for shard, rows, table in _shards(corpus):
        known = matches.get((shard.id, shard.live_rows))
        chosen = table.take(
            matching_rows(table, rows, where) if known is None else np.intersect1d(rows, known)
        )
        yield chosen.filter(~given.add(list(map(hash, chosen["id"].to_pylist()))))


def documents_from(
    corpus: str, where: Json, file: str | None, start: int, count: int
) -> Iterator[tuple[list[tuple[int, str]], pa.Table]]:
    """Up to `count` matches from the serial `start` on: by shard, their serials and files, and a table."""
    meta_test(where)
    while count and (found := _next_shard(corpus, start, file)):
        shard, rows, table = found
        chosen = matching_rows(table, rows, where)[:count]
        if len(places := _places(shard, chosen)) == len(chosen):  # Or else it has changed just now.
            start, count = serial_of(shard.position + 1, 0), count - len(chosen)
            yield places, table.take(chosen)


def _shards(corpus: str) -> Iterator[tuple[Shard, np.ndarray, pa.Table]]:
    start = 0
    while found := _next_shard(corpus, start):
        yield found
        start = serial_of(found[0].position + 1, 0)


def _next_shard(
    corpus: str, start: int, file: str | None = None
) -> tuple[Shard, np.ndarray, pa.Table] | None:
    """The first that has documents of the file from the serial `start` on, with their rows."""
    while True:
        with backends().database.snapshot() as session:
            live = select(Shard).filter_by(corpus_id=find_corpus(session, corpus).id, state=ShardState.LIVE)
            shard = session.scalar(
                live.where(Shard.position >= start >> 32).order_by(Shard.position).limit(1)
            )
            if shard is None:
                return None
            rows = _rows(session, shard, start, file)
        if not len(rows):
            start = serial_of(shard.position + 1, 0)
        elif (table := _table(shard)) is not None:
            return shard, rows, table


def _rows(session: Session, shard: Shard, start: int, file: str | None) -> np.ndarray:
    later = _ROWS.where(DocumentEntry.shard_id == shard.id, DocumentEntry.serial >= start)
    if file:
        possible = DocumentEntry.file.startswith(file, autoescape=True) | (DocumentEntry.sent_as == file)
        entries = later.add_columns(DocumentEntry.file, DocumentEntry.sent_as).where(possible)
        covers = cache(partial(covering, [file]))
        return np.array(
            [row for row, *names in session.connection().execute(entries).all() if covers(*names)]
        )
    if (first := session.scalar(later.limit(1))) is None:
        return np.arange(0)
    rows = np.arange(shard.rows) if shard.live_rows == shard.rows else np.array(live_rows(session, shard))
    return rows[rows >= first]


def _places(shard: Shard, rows: np.ndarray) -> list[tuple[int, str]]:
    own = (
        select(DocumentEntry.serial, DocumentEntry.file)
        .filter_by(shard_id=shard.id)
        .order_by(DocumentEntry.row)
    )
    is_run = len(rows) and rows[-1] - rows[0] == len(rows) - 1
    parts = (
        [DocumentEntry.row.between(*rows[[0, -1]].tolist())]
        if is_run
        else among(DocumentEntry.row, rows.tolist())
    )
    with reading() as session:
        return [place for part in parts for place in session.connection().execute(own.where(part)).all()]


def _table(shard: Shard) -> pa.Table | None:
    """None if the shard has been rewritten and dropped since it was looked up."""
    try:
        return load_artifact(DocumentTable, shard.documents_id).table
    except Exception:  # The record, the store or the cache may be the first to miss it.
        with reading() as session:
            if session.scalar(select(Shard.state).filter_by(id=shard.id)) == ShardState.LIVE:
                raise
        return None
