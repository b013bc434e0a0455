"""Turns a stream of documents into shards, which become visible all at once."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import asdict
from itertools import accumulate, chain

import numpy as np
import orjson
import pyarrow as pa
import xxhash
from sqlalchemy import func, insert, select, update

from termloom_services.annotation import DOCUMENT_COLUMNS
from termloom_services.corpus.documents import DocumentTable
from termloom_services.reading.documents import FATAL_CODES, HOLLOW_CODES, WARNING_CODES
from termloom_shared.cleanup import drop_shards
from termloom_shared.documents import entries_named, entries_of, later_parts, remove_documents
from termloom_shared.errors import InvalidInput, LimitExceeded
from termloom_shared.ledger.params import FileParams, ReadingParams
from termloom_shared.plain import PART_MARK, Document, Json, Skipped
from termloom_shared.records.corpora import CorpusRecord, DocumentEntry, Shard, ShardState, live_shards
from termloom_worker.running import RunningJob

# In characters. Shards grow with the upload: a small one still fills the cores, and a large one has few.
SMALLEST_SHARD, LARGEST_SHARD = 250_000, 3_000_000
_SHARD_ROWS = 20_000
_LISTED_A_CODE = 200
_LONGEST_FILE_NAME = 500
_PLACE_IN_FILE = re.compile(r", (?:(?:line|row|record|sentence) \d+|sheet ['\"].*)$")


class _Report:
    """Counts every entry, and lists the first of each kind."""

    def __init__(self) -> None:
        self.listed: list[Json] = []
        self.counts: Counter[str] = Counter()

    def add(self, entry: Skipped) -> None:
        self.counts[entry.code] += 1
        if self.counts[entry.code] <= _LISTED_A_CODE:
            self.listed.append({**asdict(entry), "source": entry.source[:2000].replace("\0", "")})


class Intake:
    """Runs in the corpus's documents lane, so nothing else changes its shards meanwhile."""

    def __init__(self, job: RunningJob, params: ReadingParams, stamp: str | None = None) -> None:
        self._job, self._params, self._stamp = job, params, stamp
        self._counts = Counter(added=0, replaced=0, unchanged=0, deleted=0)
        self._skipped, self._warnings = _Report(), _Report()
        self._superseded: dict[str, set[int]] = defaultdict(set)
        self._last_parts: dict[str, int] = {}  # Of the files that may have had more parts before.
        self._moved: list[Json] = []  # Unchanged documents that another file holds now.
        self._unread: set[str] = set()  # Files and archives that could not be read whole.
        self._characters = 0
        drop_shards(job.write, job.corpus_id, Shard.state == ShardState.STAGED)
        with job.read() as session:
            last = select(func.max(Shard.position)).where(Shard.corpus_id == job.corpus_id)
            self._position = session.scalar(last) or 0
            self._shards = live_shards(session, job.corpus_id)
        self._sent_again = {shard.id: np.zeros(shard.rows, bool) for shard in self._shards}

    def take(self, items: Iterable[Document | Skipped]) -> Json:
        """No two of the documents have the same id."""
        batch: list[Document] = []
        size, wanted = 0, SMALLEST_SHARD
        for item in items:
            if isinstance(item, Skipped):
                self._report(item)
                continue
            batch.append(item)
            size += len(item.text)
            if item.meta:
                size += len(repr(item.meta)) // 16  # Meta needs memory, but no analysis.
            if PART_MARK in item.id:
                file, _, number = item.id.rpartition(PART_MARK)
                if number.isdecimal() and len(number) < 10:
                    self._last_parts[file] = int(number)
            if size >= wanted or len(batch) >= _SHARD_ROWS:
                self._stage(batch)
                batch, size, wanted = [], 0, min(max(self._characters // 8, SMALLEST_SHARD), LARGEST_SHARD)
        self._stage(batch)
        return self._publish()

    def _report(self, entry: Skipped) -> None:
        if entry.code in FATAL_CODES:
            raise LimitExceeded(entry.code, f"{entry.source}: {entry.detail} Nothing was added.")
        (self._warnings if entry.code in WARNING_CODES else self._skipped).add(entry)
        if entry.code not in (*WARNING_CODES, *HOLLOW_CODES):
            self._unread.add(_file_name(_PLACE_IN_FILE.sub("", entry.source)))

    def _stage(self, batch: list[Document]) -> None:
        rows = {document.id: _as_row(document) for document in batch}
        digests = {document_id: _digest(row) for document_id, row in rows.items()}
        files = {document.id: _file_name(document.file) for document in batch}
        self._leave_out_unchanged(rows, digests, files)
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
            documents_id=self._job.store(DocumentTable(table), "documents").id,
        )
        with self._job.write() as session:
            session.add(shard)
            session.flush()
            shard_id = shard.id
            entries = [
                {"shard_id": shard_id, "row": row, "id": one, "digest": digests[one], "file": files[one]}
                for row, one in enumerate(rows)
            ]
            session.connection().execute(insert(DocumentEntry), entries)

    def _leave_out_unchanged(
        self, rows: dict[str, tuple], digests: dict[str, int], files: dict[str, str]
    ) -> None:
        """Counts each row as added, replaced or unchanged, and notes the stored rows that give way."""
        with self._job.read() as session:
            stored = list(entries_named(session, self._job.corpus_id, list(rows))) if self._shards else []
        self._counts["added"] += len(rows) - len(stored)
        for document_id, digest, shard_id, row, file in stored:
            self._sent_again[shard_id][row] = True
            if digest == digests[document_id]:
                self._counts["unchanged"] += 1
                del rows[document_id]
                if files[document_id] not in ("", file):
                    self._moved.append({"shard_id": shard_id, "row": row, "file": files[document_id]})
            else:
                self._counts["replaced"] += 1
                self._superseded[shard_id].add(row)
                self._last_parts.setdefault(document_id, 1)

    def _drop_leftovers(self) -> None:
        """The tail of a long file that has become shorter and, in a mirror, all that was not sent."""
        kept: Counter[str] = Counter()
        with self._job.read() as session:
            if self._params.mirror:
                lacking = (shard for shard in self._shards if not self._sent_again[shard.id].all())
                stored = chain.from_iterable(entries_of(session, shard) for shard in lacking)
            else:
                stored = chain(later_parts(session, self._job.corpus_id, self._last_parts))
            for entry in (entry for entry in stored if not self._sent_again[entry.shard_id][entry.row]):
                # An archive's members are named after it.
                if self._unread.isdisjoint(accumulate(entry.file.split("/"), "{}/{}".format)):
                    self._superseded[entry.shard_id].add(entry.row)
                    self._counts["deleted"] += 1
                else:
                    kept[entry.file] += 1
        for file, count in kept.items():
            detail = f"Not all of it could be read, so {count:,} documents that it seems to lack stay."
            self._warnings.add(Skipped(file, "kept_documents", detail))

    def _publish(self) -> Json:
        if self._counts.total():
            self._drop_leftovers()
        reports = {
            "skipped": self._skipped.listed,
            "skipped_counts": dict(self._skipped.counts),
            "warnings": self._warnings.listed,
            "warning_counts": dict(self._warnings.counts),
        }
        if not self._counts.total():
            first = self._skipped.listed[:1]
            cause = "{source}: {detail}".format(**first[0]) if first else "It holds no documents."
            raise InvalidInput("nothing_readable", f"Nothing in the upload could be read. {cause}", **reports)
        with self._job.write() as session:
            staged = (Shard.corpus_id == self._job.corpus_id, Shard.state == ShardState.STAGED)
            session.execute(update(Shard).where(*staged).values(state=ShardState.LIVE))
            corpus = session.get_one(CorpusRecord, self._job.corpus_id)
            corpus.revision += bool(self._characters)
            if self._moved:
                session.execute(update(DocumentEntry), self._moved)
            if self._params.mirror:
                corpus.reading = self._params.as_json(FileParams)
            remove_documents(session, corpus.id, self._superseded)
            if self._characters or self._stamp:
                corpus.stamp = self._stamp
            return self._job.finish(session, {**self._counts, **reports})


def _file_name(name: str) -> str:
    return name[:_LONGEST_FILE_NAME].replace("\0", "")


def _as_row(document: Document) -> tuple:
    meta = orjson.dumps(document.meta, option=orjson.OPT_SORT_KEYS).decode() if document.meta else "{}"
    return document.id, document.text, meta, document.conllu


def _digest(row: tuple) -> int:
    return xxhash.xxh3_64_intdigest(f"{row[2]}\0{row[3]}\0{row[1]}".encode()) - 2**63
