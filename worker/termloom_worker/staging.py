"""Stores packed documents as shards."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter

import pyarrow as pa
from sqlalchemy.orm import Session

from termloom_services.annotation import DOCUMENT_COLUMNS
from termloom_services.corpus.documents import DocumentTable
from termloom_services.reading.packing import SHARD_ROWS, SMALLEST_SHARD, Pack, Packed, Packer
from termloom_shared.documents import insert_entries
from termloom_shared.plain import Document
from termloom_shared.records.corpora import Shard, ShardState, serial_of
from termloom_worker.running import RunningJob


class NewShard:
    """Stores the documents, unless they are a stored pack. `add` then records them."""

    def __init__(self, job: RunningJob, position: int, documents: list[Packed]) -> None:
        stored_as = _is_whole_pack(documents) and documents[0].pack.stored_as
        self.record = Shard(
            corpus_id=job.corpus_id,
            position=position,
            rows=len(documents),
            live_rows=len(documents),
            characters=sum(one.characters for one in documents),
            documents_id=stored_as or job.store(DocumentTable(_table(job, documents)), "documents").id,
        )
        self._documents = documents

    @classmethod
    def of(cls, job: RunningJob, position: int, documents: Iterable[Document]) -> "NewShard":
        packer = Packer()
        packed = list(map(packer.add, documents))
        packer.close()
        return cls(job, position, packed)

    def add(self, session: Session, state: ShardState) -> None:
        self.record.state = state
        session.add(self.record)
        session.flush()
        shard_id, first = self.record.id, serial_of(self.record.position, 0)
        entries = [
            (shard_id, row, one.id, one.digest, first + row, one.file, one.sent_as, one.batch, one.part_of)
            for row, one in enumerate(self._documents)
        ]
        insert_entries(session, entries)


def shard_runs(documents: Iterable[Packed]) -> Iterator[list[Packed]]:
    """A pack that has kept all its documents is a shard as it stands. What is left of others is joined."""
    joined: list[Packed] = []
    size = 0
    for _, run in _by_pack(documents):
        is_whole = _is_whole_pack(run)
        if joined and (is_whole or size >= SMALLEST_SHARD or len(joined) + len(run) > SHARD_ROWS):
            yield joined
            joined, size = [], 0
        if is_whole:
            yield run
        else:
            joined += _without_the_others(run)
            size += sum(one.size for one in run)
    if joined:
        yield joined


def _by_pack(documents: Iterable[Packed]) -> Iterator[tuple[Pack, list[Packed]]]:
    return ((pack, list(run)) for pack, run in groupby(documents, attrgetter("pack")))


def _is_whole_pack(documents: list[Packed]) -> bool:
    first, last = documents[0].pack, documents[-1].pack
    return first is last and first.ids == [one.id for one in documents]


def _without_the_others(run: list[Packed]) -> list[Packed]:
    """In a pack of their own, as a few documents of each of many packs would keep them all in memory."""
    old = run[0].pack
    pack = Pack(stored_as=old.stored_as)
    if old.table is not None:
        pack.table = old.table.take([one.row for one in run])
    for row, one in enumerate(run):
        one.pack, one.row = pack, one.row if old.table is None else row
    return run


def _table(job: RunningJob, documents: list[Packed]) -> pa.Table:
    tables = []
    for pack, run in _by_pack(documents):
        table = job.load(DocumentTable, pack.stored_as).table if pack.table is None else pack.table
        tables.append(table if len(run) == len(table) else table.take([one.row for one in run]))
    id_column = DOCUMENT_COLUMNS.field("id")
    ids = pa.array([one.id for one in documents], id_column.type)
    return pa.concat_tables(tables).set_column(0, id_column, ids)
