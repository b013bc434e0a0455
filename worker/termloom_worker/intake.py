"""Turns a stream of documents into shards, which become visible all at once."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from functools import cache
from itertools import accumulate, chain, groupby, islice
from operator import attrgetter

import numpy as np
from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from termloom_services.reading.containers import uncompressed_name
from termloom_services.reading.documents import FATAL_CODES, HOLLOW_CODES, WARNING_CODES
from termloom_services.reading.identity import distinct_ids, in_batches, set_apart
from termloom_services.reading.packing import Packed
from termloom_shared.cleanup import drop_shards
from termloom_shared.collecting import gc_paused
from termloom_shared.documents import (
    Entry,
    among,
    entries_named,
    entries_of,
    in_corpus,
    later_parts,
    names_of,
    remove_documents,
)
from termloom_shared.errors import InvalidInput, LimitExceeded
from termloom_shared.ledger.params import FileParams, ReadingParams
from termloom_shared.plain import Json, Skipped
from termloom_shared.records.corpora import CorpusRecord, DocumentEntry, Shard, ShardState, live_shards
from termloom_worker.resending import Resending
from termloom_worker.running import RunningJob
from termloom_worker.staging import NewShard, shard_runs

_LISTED_A_CODE = 200
_LONGEST_FILE_NAME = 500
_MOVES_AT_ONCE = 10_000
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


def refuse_fatal(entry: Skipped) -> None:
    if entry.code in FATAL_CODES:
        raise LimitExceeded(entry.code, f"{entry.source}: {entry.detail} Nothing was added.")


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
        # The rows of unchanged documents that another file holds now, by shard and that file.
        self._moved: dict[tuple[str, str, str, int], list[int]] = defaultdict(list)
        self._unread: set[str] = set()  # Files and archives that could not be read whole.
        self._sent_again = cache(self._no_rows)
        self._characters = 0
        drop_shards(job.write, job.corpus_id, Shard.state == ShardState.STAGED)
        with job.read() as session:
            shards = select(func.max(Shard.position), func.max(Shard.live_rows))
            last, most_rows = session.execute(shards.where(Shard.corpus_id == job.corpus_id)).one()
        self._position, self._was_empty = last or 0, not most_rows

    def take(self, items: Iterable[Packed | Skipped]) -> Json:
        """Its batches go by the items alone, so the outcome is the same however they were packed."""
        changed = (self._changed(self._documents(batch)) for batch in in_batches(distinct_ids(items)))
        for documents in shard_runs(chain.from_iterable(changed)):
            self._stage(documents)
        return self._publish()

    def _no_rows(self, shard_id: str) -> np.ndarray:
        with self._job.read() as session:
            return np.zeros(session.get_one(Shard, shard_id).rows, bool)

    def _documents(self, items: list[Packed | Skipped]) -> list[Packed]:
        documents = []
        for item in items:
            if isinstance(item, Skipped):
                self._report(item)
                continue
            if len(item.file) > _LONGEST_FILE_NAME or "\0" in item.file:
                item = replace(item, file=_file_name(item.file), sent_as=_file_name(item.sent_as))
            documents.append(item)
        return documents

    def _report(self, entry: Skipped) -> None:
        refuse_fatal(entry)
        (self._warnings if entry.code in WARNING_CODES else self._skipped).add(entry)
        if entry.code in WARNING_CODES:
            return
        if (file := _PLACE_IN_FILE.sub("", entry.source)) != entry.source:
            self._resending.unnumbered[file] += 1
        if entry.code not in HOLLOW_CODES:  # What follows a comma may be a place, such as an article's title.
            names = accumulate(file.split(", "), "{}, {}".format)
            self._unread.update(_file_name(uncompressed_name(name)) for name in names)

    @gc_paused()
    def _stage(self, documents: list[Packed]) -> None:
        self._position += 1
        shard = NewShard(self._job, self._position, documents)
        self._characters += shard.record.characters
        with self._job.write() as session:
            shard.add(session, ShardState.STAGED)

    def _stored(self, documents: Iterable[Packed]) -> dict[str, Entry]:
        if self._was_empty:
            return {}
        with self._job.read() as session:
            entries = entries_named(session, self._job.corpus_id, [one.id for one in documents])
            return {entry.id: entry for entry in entries}

    @gc_paused()
    def _changed(self, batch: list[Packed]) -> list[Packed]:
        """Counts each as added, replaced or unchanged, and notes the stored rows that give way."""
        stored = self._stored(batch)
        rivals = (one for one in batch if one.id in stored and stored[one.id].digest != one.digest)
        apart = self._set_apart(rivals, stored)
        documents = [apart.get(one.id, one) for one in batch] if apart else batch
        entries = [stored.get(one.id) for one in documents]
        same = [
            entry is not None and entry.digest == one.digest
            for entry, one in zip(entries, batch, strict=True)
        ]
        for run in _files(batch):
            self._resending.see(documents[run], entries[run], same[run], documents[run] != batch[run])
        added, unchanged = entries.count(None), sum(same)
        self._counts.update(added=added, replaced=len(batch) - added - unchanged, unchanged=unchanged)
        self._note_wholes(documents, same)
        changed = []
        for one, entry, is_same in zip(documents, entries, same, strict=True):
            if entry:
                self._sent_again(entry.shard_id)[entry.row] = True
                if not is_same:
                    self._superseded[entry.shard_id].add(entry.row)
                    if not one.file:  # A part stays one when it is corrected by itself.
                        one = replace(one, part_of=one.part_of or entry.part_of)
                elif one.file not in ("", entry.file) and not _is_named_after_file(entry):
                    self._moved[entry.shard_id, one.file, one.sent_as, one.batch].append(entry.row)
            if not is_same:
                changed.append(one)
        return changed

    def _note_wholes(self, documents: list[Packed], same: list[bool]) -> None:
        if self._was_empty:
            return
        pairs = zip(documents, same, strict=True)
        names = list({one.part_of or one.id for one, is_same in pairs if one.part_of or not is_same})
        wholes = in_corpus(select(DocumentEntry.part_of), self._job.corpus_id).distinct()
        with self._job.read() as session:
            for named in among(DocumentEntry.part_of, names):
                self._resent_wholes.update(map(str, session.scalars(wholes.where(named))))

    def _set_apart(self, rivals: Iterable[Packed], stored: dict[str, Entry]) -> dict[str, Packed]:
        """Of documents whose ids others hold, those that are kept beside them. Adds to `stored`."""
        if self._on_conflict not in (None, "keep"):
            return {}
        apart = {one.id: set_apart(one) for one in rivals if self._on_conflict or one.number is not None}
        stored |= self._stored(apart.values())

        def was_apart(holder: Entry, document: Packed) -> bool:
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
                shards = live_shards(session, self._job.corpus_id)
                lacking = (shard for shard in shards if not self._sent_again(shard.id).all())
                stored = chain.from_iterable(entries_of(session, shard) for shard in lacking)
            else:
                wholes = [] if self._on_conflict == "keep" else sorted(self._resent_wholes)
                stored = chain(
                    self._resending.replaced_entries(session),
                    later_parts(session, self._job.corpus_id, wholes),
                )
            for entry in (entry for entry in stored if not self._sent_again(entry.shard_id)[entry.row]):
                self._sent_again(entry.shard_id)[entry.row] = True  # A part may come up twice.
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

    def _move(self, session: Session) -> None:
        moves = (
            {"shard_id": shard_id, "row": row, "file": file, "sent_as": sent_as, "batch": batch}
            for (shard_id, file, sent_as, batch), rows in self._moved.items()
            for row in rows
        )
        while some := list(islice(moves, _MOVES_AT_ONCE)):
            session.execute(update(DocumentEntry), some)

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
            self._move(session)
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


def _files(documents: list[Packed]) -> Iterator[slice]:
    end = 0
    for _, run in groupby(documents, attrgetter("batch", "file")):
        yield slice(end, end := end + len(list(run)))


def _is_named_after_file(entry: Entry) -> bool:
    """Only an export can repeat such a document, and correcting or deleting its file must still reach it."""
    return bool(entry.file) and f"{entry.id}#".startswith(f"{entry.file}#")
