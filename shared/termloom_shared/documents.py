"""Finds and removes the entries of a corpus's documents."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from itertools import accumulate, groupby
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Select, delete, func, or_, select
from sqlalchemy.orm import InstrumentedAttribute, Session

from termloom_shared.records.corpora import (
    CorpusRecord,
    DocumentEntry,
    Shard,
    ShardState,
    Tombstone,
    inputs_moved,
)

_VALUES_A_QUERY, _FEW_NAMES = 5000, 500


class Entry(NamedTuple):
    """A `DocumentEntry`, far quicker to read than a record or SQLAlchemy's row."""

    shard_id: str
    row: int
    id: str
    digest: int
    serial: int
    file: str
    sent_as: str
    batch: int
    part_of: str | None


ENTRIES = select(*(getattr(DocumentEntry, name) for name in Entry._fields))


def insert_entries(session: Session, entries: list[tuple]) -> None:
    """Each has the fields of an `Entry`. SQLAlchemy's own insert takes longer than the database."""
    connection = session.connection()
    marks = ", ".join(["?" if connection.dialect.paramstyle == "qmark" else "%s"] * len(Entry._fields))
    columns = ", ".join(f'"{name}"' for name in Entry._fields)
    connection.exec_driver_sql(
        f"INSERT INTO {DocumentEntry.__tablename__} ({columns}) VALUES ({marks})", entries
    )


def read_entries(session: Session, query: Select) -> Iterator[Entry]:
    for rows in session.connection().execute(query).partitions(_VALUES_A_QUERY):
        yield from map(Entry._make, rows)


def in_corpus(query: Select, corpus_id: str, state: ShardState = ShardState.LIVE) -> Select:
    """Narrows a query that finds entries by one of their own indexes."""
    # The concatenation keeps the planner off the corpus's index.
    return query.join(Shard).where(Shard.corpus_id.concat("") == corpus_id, Shard.state == state)


def among(column: InstrumentedAttribute[Any], values: Sequence[Any]) -> Iterator[ColumnElement[bool]]:
    """One condition for each query that so many values take."""
    for start in range(0, len(values), _VALUES_A_QUERY):
        yield column.in_(values[start : start + _VALUES_A_QUERY])


def entries_named(session: Session, corpus_id: str, ids: Sequence[str]) -> Iterator[Entry]:
    for named in among(DocumentEntry.id, ids):
        yield from read_entries(session, in_corpus(ENTRIES, corpus_id).where(named))


def entries_of(session: Session, shard: Shard) -> Iterator[Entry]:
    yield from read_entries(session, ENTRIES.where(DocumentEntry.shard_id == shard.id))


def later_parts(session: Session, corpus_id: str, ids: Sequence[str]) -> Iterator[Entry]:
    """The parts after the first, of those of the documents that are long files."""
    for wholes in among(DocumentEntry.part_of, ids):
        yield from read_entries(session, in_corpus(ENTRIES, corpus_id).where(wholes))


def names_of(file: str) -> set[str]:
    """The names that cover a file: its own, and those of the archives and folders around it."""
    starred = file.rpartition("#")[0] if "*" in file else ""  # Reports give a masked name without its hash.
    return {*accumulate(file.split("/"), "{}/{}".format), starred} - {""}


def covering(names: Collection[str], file: str, sent_as: str) -> set[str]:
    """Those of the names that stand for a document's file."""
    return {name for name in (*names_of(file), sent_as) if name and name in names}


def entries_from(
    session: Session, corpus_id: str, names: Collection[str]
) -> Iterator[tuple[Entry, set[str]]]:
    """Those of the named files, each with the names that cover it."""
    shards = select(Shard.id).filter_by(corpus_id=corpus_id, state=ShardState.LIVE)
    query = ENTRIES.where(DocumentEntry.shard_id.in_(shards))
    if len(names) <= _FEW_NAMES:  # A name that covers a file begins it, and the database tells that sooner.
        by_length = groupby(sorted(names, key=len), len)
        begins = (func.substr(DocumentEntry.file, 1, length).in_(list(some)) for length, some in by_length)
        query = query.where(or_(DocumentEntry.sent_as.in_(names), *begins))
    covered_by = lru_cache(1)(partial(covering, names))
    for entry in read_entries(session, query.execution_options(yield_per=_VALUES_A_QUERY)) if names else ():
        if found := covered_by(entry.file, entry.sent_as):
            yield entry, found


def live_rows(session: Session, shard: Shard) -> list[int]:
    if shard.live_rows == shard.rows:
        return list(range(shard.rows))
    rows = select(DocumentEntry.row).where(DocumentEntry.shard_id == shard.id)
    return list(session.scalars(rows.order_by(DocumentEntry.row)))


def remove_documents(session: Session, corpus_id: str, rows_by_shard: Mapping[str, set[int]]) -> None:
    """They vanish from every answer at once, and a refresh then purges them."""
    if not any(rows_by_shard.values()):
        return
    ids: list[str] = []
    for shard_id, rows in rows_by_shard.items():
        shard = session.get_one(Shard, shard_id)
        shard.live_rows -= len(rows)
        entries = delete(DocumentEntry).where(DocumentEntry.shard_id == shard_id).returning(DocumentEntry.id)
        ids += session.scalars(entries.where(DocumentEntry.row.in_(rows)) if shard.live_rows else entries)
    corpus = session.get_one(CorpusRecord, corpus_id)
    corpus.revision = corpus.purge_revision = corpus.revision + 1
    corpus.stamp = None
    session.add(Tombstone(corpus_id=corpus_id, revision=corpus.revision, documents=ids))
    inputs_moved(session, corpus_id)
