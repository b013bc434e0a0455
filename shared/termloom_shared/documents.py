"""Finds and removes the entries of a corpus's documents."""

from collections.abc import Iterator, Mapping, Sequence

from sqlalchemy import Row, Select, delete, select
from sqlalchemy.orm import Session

from termloom_shared.plain import PART_MARK
from termloom_shared.records.corpora import CorpusRecord, DocumentEntry, Shard, ShardState

Entry = Row[str, int, str, int, str]

_IDS_A_QUERY = 5000
_ENTRIES = select(
    DocumentEntry.id, DocumentEntry.digest, DocumentEntry.shard_id, DocumentEntry.row, DocumentEntry.file
)


def _live_entries(corpus_id: str) -> Select[str, int, str, int, str]:
    # The concatenation keeps the planner off the corpus's index, and so on the index of ids.
    return _ENTRIES.join(Shard).where(Shard.corpus_id.concat("") == corpus_id, Shard.state == ShardState.LIVE)


def entries_named(session: Session, corpus_id: str, ids: Sequence[str]) -> Iterator[Entry]:
    for start in range(0, len(ids), _IDS_A_QUERY):
        named = DocumentEntry.id.in_(ids[start : start + _IDS_A_QUERY])
        yield from session.execute(_live_entries(corpus_id).where(named))


def entries_of(session: Session, shard: Shard) -> Iterator[Entry]:
    yield from session.execute(_ENTRIES.where(DocumentEntry.shard_id == shard.id))


def later_parts(session: Session, corpus_id: str, last_parts: Mapping[str, int]) -> Iterator[Entry]:
    """The stored parts of long files that come after each file's given part."""
    files, step = list(last_parts), 1
    while files:
        following = [f"{file}{PART_MARK}{last_parts[file] + step}" for file in files]
        found = list(entries_named(session, corpus_id, following))
        yield from found
        files, step = [entry.id.rpartition(PART_MARK)[0] for entry in found], step + 1


def live_rows(session: Session, shard: Shard) -> list[int]:
    if shard.live_rows == shard.rows:
        return list(range(shard.rows))
    rows = select(DocumentEntry.row).where(DocumentEntry.shard_id == shard.id)
    return list(session.scalars(rows.order_by(DocumentEntry.row)))


def remove_documents(session: Session, corpus_id: str, rows_by_shard: Mapping[str, set[int]]) -> None:
    """They vanish from listings at once, and from everything stored with the next build."""
    if not any(rows_by_shard.values()):
        return
    for shard_id, rows in rows_by_shard.items():
        shard = session.get_one(Shard, shard_id)
        shard.live_rows -= len(rows)
        entries = delete(DocumentEntry).where(DocumentEntry.shard_id == shard_id)
        session.execute(entries.where(DocumentEntry.row.in_(rows)) if shard.live_rows else entries)
    corpus = session.get_one(CorpusRecord, corpus_id)
    corpus.revision = corpus.purge_revision = corpus.revision + 1
    corpus.stamp = None
