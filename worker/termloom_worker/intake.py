"""Turns a stream of documents into shards, which become visible all at once."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import asdict

import orjson
import pyarrow as pa
import xxhash
from sqlalchemy import delete, func, insert, select, update
from sqlalchemy.orm import Session

from termloom_services.annotation import DOCUMENT_COLUMNS
from termloom_shared.cleanup import drop_shards
from termloom_shared.errors import InvalidInput
from termloom_shared.plain import Document, Json, Skipped
from termloom_shared.records.corpora import Corpus, DocumentEntry, Shard, ShardState
from termloom_worker.running import RunningJob
from termloom_worker.shards import Documents

# In characters. Shards grow with the upload: a small one still fills the cores, and a large one has few.
SMALLEST_SHARD, LARGEST_SHARD = 250_000, 3_000_000
_SHARD_ROWS = 20_000
_LISTED_SKIPS = 1000
_IDS_A_QUERY = 5000


class Intake:
    """Runs in the corpus's documents lane, so nothing else changes its shards meanwhile."""

    def __init__(self, job: RunningJob) -> None:
        self._job = job
        self._counts = Counter(added=0, replaced=0, unchanged=0)
        self._skipped: list[Skipped] = []
        self._skip_codes: Counter[str] = Counter()
        self._superseded: dict[str, set[int]] = defaultdict(set)
        self._characters = 0
        drop_shards(job.backends, job.corpus_id, Shard.state == ShardState.STAGED)
        with job.read() as session:
            last = select(func.max(Shard.position)).where(Shard.corpus_id == job.corpus_id)
            self._position = session.scalar(last) or 0

    def take(self, items: Iterable[Document | Skipped]) -> Json:
        batch: dict[str, Document] = {}
        size = 0
        for item in items:
            if isinstance(item, Skipped):
                self._skip(item)
                continue
            if item.id in batch:
                self._repeat(item.id, differs=batch[item.id] != item)
            batch[item.id] = item
            size += len(item.text)
            if (
                size >= min(max(self._characters // 8, SMALLEST_SHARD), LARGEST_SHARD)
                or len(batch) >= _SHARD_ROWS
            ):
                self._stage(batch)
                batch, size = {}, 0
        self._stage(batch)
        return self._publish()

    def _skip(self, skipped: Skipped) -> None:
        self._skip_codes[skipped.code] += 1
        if len(self._skipped) < _LISTED_SKIPS:
            self._skipped.append(skipped)

    def _repeat(self, document_id: str, differs: bool) -> None:
        if differs:
            detail = "Two different documents of this upload have this id, and the later was kept. Give each its own."
            self._skip(Skipped(document_id, "duplicate_id", detail))
        else:
            self._counts["unchanged"] += 1

    def _stage(self, batch: dict[str, Document]) -> None:
        rows = {document.id: _as_row(document) for document in batch.values()}
        digests = {document_id: _digest(row) for document_id, row in rows.items()}
        self._leave_out_unchanged(rows, digests)
        if not rows:
            return
        table = pa.table(list(zip(*rows.values(), strict=True)), schema=DOCUMENT_COLUMNS)
        characters = sum(len(row[1]) for row in rows.values())
        self._characters += characters
        self._position += 1
        shard = Shard(
            corpus_id=self._job.corpus_id,
            position=self._position,
            state=ShardState.STAGED,
            rows=len(rows),
            live_rows=len(rows),
            characters=characters,
            documents_id=self._job.store(Documents(table), "documents").id,
        )
        with self._job.write() as session:
            session.add(shard)
            session.flush()
            entries = [
                {"shard_id": shard.id, "row": row, "id": document_id, "digest": digests[document_id]}
                for row, document_id in enumerate(rows)
            ]
            session.connection().execute(insert(DocumentEntry), entries)

    def _leave_out_unchanged(self, rows: dict[str, tuple], digests: dict[str, int]) -> None:
        """Counts each row as added, replaced or unchanged, and notes the stored rows that give way."""
        stored = select(
            DocumentEntry.id, DocumentEntry.digest, DocumentEntry.shard_id, DocumentEntry.row, Shard.state
        )
        stored = stored.join(Shard).where(Shard.corpus_id.concat("") == self._job.corpus_id)  # Search by id.
        ids, known = list(rows), 0
        with self._job.read() as session:
            for start in range(0, len(ids), _IDS_A_QUERY):
                for entry in session.execute(
                    stored.where(DocumentEntry.id.in_(ids[start : start + _IDS_A_QUERY]))
                ):
                    if entry.row in self._superseded.get(entry.shard_id, ()):
                        continue
                    known += 1
                    differs = entry.digest != digests[entry.id]
                    if differs:
                        self._superseded[entry.shard_id].add(entry.row)
                    else:
                        del rows[entry.id]
                    if differs and entry.state == ShardState.LIVE:
                        self._counts["replaced"] += 1
                    else:
                        self._repeat(entry.id, differs)
        self._counts["added"] += len(ids) - known

    def _publish(self) -> Json:
        skips = {
            "skipped": [asdict(skipped) for skipped in self._skipped],
            "skipped_counts": dict(self._skip_codes),
        }
        if not self._counts.total():
            cause = (
                f"{self._skipped[0].source}: {self._skipped[0].detail}"
                if self._skipped
                else "It has no text."
            )
            raise InvalidInput("nothing_readable", f"Nothing in the upload could be read. {cause}", **skips)
        with self._job.write() as session:
            staged = (Shard.corpus_id == self._job.corpus_id, Shard.state == ShardState.STAGED)
            session.execute(update(Shard).where(*staged).values(state=ShardState.LIVE))
            if self._characters:
                session.get_one(Corpus, self._job.corpus_id).revision += 1
            remove_documents(session, self._job.corpus_id, self._superseded)
            return self._job.finish(session, {**self._counts, **skips})


def remove_documents(session: Session, corpus_id: str, rows_by_shard: dict[str, set[int]]) -> None:
    """They vanish from listings at once, and from everything stored with the next build."""
    if not rows_by_shard:
        return
    for shard_id, rows in rows_by_shard.items():
        session.execute(
            delete(DocumentEntry).where(DocumentEntry.shard_id == shard_id, DocumentEntry.row.in_(rows))
        )
        session.get_one(Shard, shard_id).live_rows -= len(rows)
    corpus = session.get_one(Corpus, corpus_id)
    corpus.revision = corpus.purge_revision = corpus.revision + 1


def _as_row(document: Document) -> tuple:
    meta = orjson.dumps(document.meta, option=orjson.OPT_SORT_KEYS).decode()
    return document.id, document.text, meta, document.conllu


def _digest(row: tuple) -> int:
    return xxhash.xxh3_64_intdigest(f"{row[2]}\0{row[3]}\0{row[1]}".encode()) - 2**63
