"""Turns a stream of documents into shards, which become visible all at once."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from itertools import accumulate, chain, groupby
from operator import attrgetter

import numpy as np
import orjson
import pyarrow as pa
import xxhash
from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from termloom_services.annotation import DOCUMENT_COLUMNS
from termloom_services.corpus.documents import DocumentTable
from termloom_services.reading.containers import uncompressed_name
from termloom_services.reading.documents import FATAL_CODES, HOLLOW_CODES, WARNING_CODES
from termloom_services.reading.identity import set_apart
from termloom_shared import exact_json
from termloom_shared.cleanup import drop_shards
from termloom_shared.collecting import gc_paused
from termloom_shared.documents import (
    Entry,
    entries_named,
    entries_of,
    in_corpus,
    insert_entries,
    later_parts,
    names_of,
    remove_documents,
)
from termloom_shared.errors import InvalidInput, LimitExceeded
from termloom_shared.ledger.params import FileParams, ReadingParams
from termloom_shared.plain import Document, Json, Skipped
from termloom_shared.records.corpora import (
    CorpusRecord,
    DocumentEntry,
    Shard,
    ShardState,
    live_shards,
    serial_of,
)
from termloom_worker.resending import Resending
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


class NewShard:
    """Stores documents, each given as `encoded` makes it. `add` then records them."""

    def __init__(self, job: RunningJob, position: int, documents: list[tuple[Document, tuple, int]]) -> None:
        rows = [row for _, row, _ in documents]
        table = pa.table(list(zip(*rows, strict=True)), schema=DOCUMENT_COLUMNS)
        self.record = Shard(
            corpus_id=job.corpus_id,
            position=position,
            rows=len(rows),
            live_rows=len(rows),
            characters=sum(len(row[1]) for row in rows),
            documents_id=job.store(DocumentTable(table), "documents").id,
        )
        self._documents = documents

    def add(self, session: Session, state: ShardState) -> None:
        self.record.state = state
        session.add(self.record)
        session.flush()
        shard_id, first = self.record.id, serial_of(self.record.position, 0)
        entries = [
            (shard_id, row, one.id, digest, first + row, one.file, one.sent_as, one.batch, one.part_of)
            for row, (one, _, digest) in enumerate(self._documents)
        ]
        insert_entries(session, entries)


class Intake:
    """Runs in the corpus's documents lane, so nothing else changes its shards meanwhile."""

    def __init__(self, job: RunningJob, params: ReadingParams, stamp: str | None = None) -> None:
        self._job, self._params, self._stamp = job, params, stamp
        self._counts = Counter(added=0, replaced=0, unchanged=0, deleted=0)
        self._skipped, self._warnings = _Report(), _Report()
        self._superseded: dict[str, set[int]] = defaultdict(set)
        self._on_conflict = "replace" if params.mirror else params.on_conflict
        self._resending = Resending(job, self._on_conflict)
        self._resent_wholes: set[str] = set()  # Long files that may have had more parts before.
        self._moved: list[Json] = []  # Unchanged documents that another file holds now.
        self._unread: set[str] = set()  # Files and archives that could not be read whole.
        self._characters = 0
        drop_shards(job.write, job.corpus_id, Shard.state == ShardState.STAGED)
        with job.read() as session:
            last = select(func.max(Shard.position)).where(Shard.corpus_id == job.corpus_id)
            self._position = session.scalar(last) or 0
            self._shards = live_shards(session, job.corpus_id)
            wholes = select(DocumentEntry.part_of).where(DocumentEntry.part_of.is_not(None)).distinct()
            self._stored_wholes = set(session.scalars(in_corpus(wholes, job.corpus_id)))
        self._sent_again = {shard.id: np.zeros(shard.rows, bool) for shard in self._shards}

    def take(self, items: Iterable[Document | Skipped]) -> Json:
        """No two of the documents have the same id."""
        batch: list[Document] = []
        size, wanted = 0, SMALLEST_SHARD
        for item in items:
            if isinstance(item, Skipped):
                self._report(item)
                continue
            if len(item.file) > _LONGEST_FILE_NAME or "\0" in item.file:
                item = replace(item, file=_file_name(item.file), sent_as=_file_name(item.sent_as))
            batch.append(item)
            size += len(item.text)
            if item.meta:
                size += len(repr(item.meta)) // 16  # Meta needs memory, but no analysis.
            if size >= wanted or len(batch) >= _SHARD_ROWS:
                self._stage(batch)
                batch, size, wanted = [], 0, min(max(self._characters // 8, SMALLEST_SHARD), LARGEST_SHARD)
        self._stage(batch)
        return self._publish()

    def _report(self, entry: Skipped) -> None:
        if entry.code in FATAL_CODES:
            raise LimitExceeded(entry.code, f"{entry.source}: {entry.detail} Nothing was added.")
        (self._warnings if entry.code in WARNING_CODES else self._skipped).add(entry)
        if entry.code in WARNING_CODES:
            return
        if (file := _PLACE_IN_FILE.sub("", entry.source)) != entry.source:
            self._resending.unnumbered[file] += 1
        if entry.code not in HOLLOW_CODES:  # What follows a comma may be a place, such as an article's title.
            names = accumulate(file.split(", "), "{}, {}".format)
            self._unread.update(_file_name(uncompressed_name(name)) for name in names)

    @gc_paused()
    def _stage(self, batch: list[Document]) -> None:
        if changed := list(self._changed(batch)):
            self._position += 1
            shard = NewShard(self._job, self._position, changed)
            self._characters += shard.record.characters
            with self._job.write() as session:
                shard.add(session, ShardState.STAGED)

    def _stored(self, documents: Iterable[Document]) -> dict[str, Entry]:
        if not self._shards:
            return {}
        with self._job.read() as session:
            entries = entries_named(session, self._job.corpus_id, [one.id for one in documents])
            return {entry.id: entry for entry in entries}

    def _changed(self, batch: list[Document]) -> Iterator[tuple[Document, tuple, int]]:
        """Counts each as added, replaced or unchanged, and notes the stored rows that give way."""
        rows = list(map(_as_row, batch))
        digests, stored = list(map(_digest, rows)), self._stored(batch)
        rivals = (
            one
            for one, digest in zip(batch, digests, strict=True)
            if one.id in stored and stored[one.id].digest != digest
        )
        apart = self._set_apart(rivals, stored)
        documents = [apart.get(one.id, one) for one in batch] if apart else batch
        entries = [stored.get(one.id) for one in documents]
        same = [
            entry is not None and entry.digest == digest
            for entry, digest in zip(entries, digests, strict=True)
        ]
        for run in _files(batch):
            self._resending.see(documents[run], entries[run], same[run], documents[run] != batch[run])
        added, unchanged = entries.count(None), sum(same)
        self._counts.update(added=added, replaced=len(batch) - added - unchanged, unchanged=unchanged)
        for document, entry, is_same, row, digest in zip(
            documents, entries, same, rows, digests, strict=True
        ):
            if (whole := document.part_of or (not is_same and document.id)) in self._stored_wholes:
                self._resent_wholes.add(str(whole))
            if entry:
                self._sent_again[entry.shard_id][entry.row] = True
                if not is_same:
                    self._superseded[entry.shard_id].add(entry.row)
                    if not document.file:  # A part stays one when it is corrected by itself.
                        document = replace(document, part_of=document.part_of or entry.part_of)
                elif document.file not in ("", entry.file) and not _is_named_after_file(entry):
                    self._moved.append({"shard_id": entry.shard_id, "row": entry.row, **_origin(document)})
            if not is_same:
                yield document, row if document.id == row[0] else (document.id, *row[1:]), digest

    def _set_apart(self, rivals: Iterable[Document], stored: dict[str, Entry]) -> dict[str, Document]:
        """Of documents whose ids others hold, those that are kept beside them. Adds to `stored`."""
        if self._on_conflict not in (None, "keep"):
            return {}
        apart = {one.id: set_apart(one) for one in rivals if self._on_conflict or one.number is not None}
        stored |= self._stored(apart.values())

        def was_apart(holder: Entry, document: Document) -> bool:
            others = self._resending.kept_apart_from
            return document.id in stored or (
                holder.file != document.file and holder.file in others(document.sent_as)
            )

        return {id: one for id, one in apart.items() if self._on_conflict or was_apart(stored[id], one)}

    def _drop_leftovers(self) -> None:
        """What the files that were sent again no longer hold and, in a mirror, all that was not sent."""
        faulty = set(chain.from_iterable(map(names_of, self._unread)))
        read_whole = {
            name for name in self._resending.names() if name not in faulty and not self._is_unread(name)
        }
        self._resending.refuse_row_numbers(read_whole)
        for warning in self._resending.compare_files(read_whole):
            self._warnings.add(warning)
        kept: Counter[str] = Counter()
        with self._job.read() as session:
            if self._params.mirror:
                lacking = (shard for shard in self._shards if not self._sent_again[shard.id].all())
                stored = chain.from_iterable(entries_of(session, shard) for shard in lacking)
            else:
                wholes = [] if self._on_conflict == "keep" else sorted(self._resent_wholes)
                stored = chain(
                    self._resending.replaced_entries(session),
                    later_parts(session, self._job.corpus_id, wholes),
                )
            for entry in (entry for entry in stored if not self._sent_again[entry.shard_id][entry.row]):
                self._sent_again[entry.shard_id][entry.row] = True  # A part may come up twice.
                if self._is_unread(entry.file):
                    kept[entry.file] += 1
                else:
                    self._superseded[entry.shard_id].add(entry.row)
                    self._counts["deleted"] += 1
        for file, count in kept.items():
            detail = f"Not all of it could be read, so {count:,} documents that it seems to lack stay."
            self._warnings.add(Skipped(file, "kept_documents", detail))

    def _is_unread(self, file: str) -> bool:
        return bool(self._unread) and not self._unread.isdisjoint(names_of(file))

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
            self._resending.join_batches(session)
            if self._params.mirror:
                corpus.reading = self._params.as_json(FileParams)
            remove_documents(session, corpus.id, self._superseded)
            if self._characters or self._stamp:
                corpus.stamp = self._stamp
            if reports["skipped"] or reports["warnings"]:  # They name documents, so a deletion purges them.
                self._job.record.revision = corpus.revision
            return self._job.finish(session, {**self._counts, **reports})


def _file_name(name: str) -> str:
    return name[:_LONGEST_FILE_NAME].replace("\0", "")


def _files(documents: list[Document]) -> Iterator[slice]:
    end = 0
    for _, run in groupby(documents, attrgetter("batch", "file")):
        yield slice(end, end := end + len(list(run)))


def _is_named_after_file(entry: Entry) -> bool:
    """Only an export can repeat such a document, and correcting or deleting its file must still reach it."""
    return bool(entry.file) and f"{entry.id}#".startswith(f"{entry.file}#")


def _origin(document: Document) -> Json:
    return {"file": document.file, "sent_as": document.sent_as, "batch": document.batch}


def encoded(document: Document) -> tuple[Document, tuple, int]:
    """With its row and its digest."""
    row = _as_row(document)
    return document, row, _digest(row)


def _as_row(document: Document) -> tuple:
    meta = exact_json.dumps(document.meta, option=orjson.OPT_SORT_KEYS).decode() if document.meta else "{}"
    return document.id, document.text, meta, document.conllu


def _digest(row: tuple) -> int:
    return xxhash.xxh3_64_intdigest(f"{row[2]}\0{row[3]}\0{row[1]}".encode()) - 2**63
