"""Tells a file that is sent again from another file with the same name or the same ids."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import groupby

from rapidfuzz import fuzz
from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from termloom_services.corpus.documents import DocumentTable
from termloom_shared.documents import ENTRIES, Entry, among, entries_named, in_corpus, read_entries
from termloom_shared.errors import Conflict
from termloom_shared.plain import Document, Skipped
from termloom_shared.records.corpora import DocumentEntry, Shard, ShardState
from termloom_worker.running import RunningJob

_FEW_ROWS, _SMALL_FILE = 3, 10
_SAMPLE_ROWS, _SAMPLE_CHARACTERS = 50, 1000
_CORRECTED, _RELATED = 90, 60  # Likeness in percent. Unrelated sentences have about 40.
_SET_APART = "%#" + "_" * 16

Holder = tuple[str, str, int]  # A stored document's `file`, `sent_as` and `batch`.


@dataclass(slots=True)
class _SentFile:
    """How an uploaded file compares with those that were stored under its name."""

    name: str
    rows: int = 0
    identified: int = 0  # Rows with an id that is more than their number or their hash.
    unchanged: int = 0
    shared: Counter[int] = field(default_factory=Counter)  # By the stored batch.


@dataclass(slots=True)
class _NumberedRows:
    """The rows of one file, in an archive or not, whose ids are whole numbers."""

    file: str
    sent_as: str
    batch: int
    lowest: int
    highest: int = 0
    rows: int = 0
    were_apart: bool = False
    changed: Counter[Holder] = field(default_factory=Counter)
    unchanged: Counter[Holder] = field(default_factory=Counter)

    def only_count(self, unnumbered: int) -> bool:
        """From 0 or 1, in any order. A longer table may have lost up to half of its rows to a filter."""
        if self.rows < _SMALL_FILE:
            return self.highest <= self.rows + unnumbered
        return self.highest <= 2 * self.rows + unnumbered and self.lowest <= 1 + unnumbered + self.rows // 5


class Resending:
    """Sees an upload's documents beside the stored ones of their ids, and then says what gives way."""

    def __init__(self, job: RunningJob, on_conflict: str | None) -> None:
        self._job, self._on_conflict = job, on_conflict
        self._files: dict[int, _SentFile] = {}
        self._tables: list[_NumberedRows] = []  # Those that change stored documents, and the last.
        self.unnumbered: Counter[str] = Counter()  # By file: rows that were skipped or have no id.
        self._sizes: dict[str, dict[int, int]] = defaultdict(dict)  # Of stored files, by name and batch.
        self._successors: list[tuple[str, int, list[int]]] = []  # Name, new batch, replaced batches.
        self.kept_apart_from = cache(self._kept_apart_from)

    def see(self, document: Document, stored: Entry | None, is_same: bool, was_apart: bool) -> None:
        if not document.sent_as:
            return
        if not (sent := self._files.get(document.batch)):
            sent = self._files[document.batch] = _SentFile(document.sent_as)
        sent.rows += 1
        if stored and stored.sent_as == sent.name:
            sent.shared[stored.batch] += 1
            sent.unchanged += is_same and stored.file == document.file
        if document.number is None:
            if document.id[:-17] == document.file:
                self.unnumbered[document.file] += 1
            else:
                sent.identified += 1
            return
        table = self._table(document, document.number)
        table.rows, table.were_apart = table.rows + 1, table.were_apart or was_apart
        if document.number > table.highest:
            table.highest = document.number
        elif document.number < table.lowest:
            table.lowest = document.number
        if stored:
            (table.unchanged if is_same else table.changed)[stored.file, stored.sent_as, stored.batch] += 1

    def _table(self, document: Document, number: int) -> _NumberedRows:
        last = self._tables[-1] if self._tables else None
        if last and last.batch == document.batch and last.file == document.file:
            return last
        self._close_table()
        self._tables.append(_NumberedRows(document.file, document.sent_as, document.batch, number))
        return self._tables[-1]

    def _close_table(self) -> None:
        if self._tables:
            table = self._tables[-1]
            if not (counts := table.only_count(self.unnumbered[table.file])):
                self._files[table.batch].identified += table.rows
            if not (counts and table.changed):
                self._tables.pop()

    def _kept_apart_from(self, name: str) -> set[str]:
        """The files that hold ids for which documents of this one have got others."""
        renamed = select(DocumentEntry.id).filter_by(sent_as=name).where(DocumentEntry.id.like(_SET_APART))
        with self._job.read() as session:
            ids = session.scalars(in_corpus(renamed, self._job.corpus_id).limit(1000)).all()
            return {one.file for one in entries_named(session, self._job.corpus_id, [id[:-17] for id in ids])}

    def refuse_row_numbers(self, read_whole: set[str]) -> None:
        """Call it after the last document. `read_whole` are the uploaded files without a fault."""
        self._close_table()
        for table in () if self._on_conflict else self._tables:
            for holder, count in table.changed.items():
                if count >= table.unchanged[holder] and self._is_another(table, holder, read_whole):
                    other = "an earlier file of that name" if holder[0] == table.file else holder[0]
                    raise _conflict(
                        "ids_count_rows",
                        f"The ids of {table.file} only count its rows, so it would overwrite {count:,} "
                        f"other documents from {other or 'single requests'} that have the same numbers.",
                    )

    def _is_another(self, table: _NumberedRows, holder: Holder, read_whole: set[str]) -> bool:
        file, sent_as, batch = holder
        if not file:  # It was put by itself, perhaps in place of a row of this very file.
            return not self._files[table.batch].shared
        if file != table.file:  # If that one is sent too, its rows stay under other ids.
            return sent_as not in read_whole
        if table.unchanged[holder] or table.changed[holder] < _FEW_ROWS:
            return table.were_apart
        new = self._sample(sent_as, table.batch, ShardState.STAGED, file)
        old = self._sample(sent_as, batch, ShardState.LIVE, file)
        related = sum(any(fuzz.ratio(text, other) >= _RELATED for other, _ in old) for text, _ in new)
        return table.were_apart or 2 * related < min(len(new), len(old))

    def names(self) -> set[str]:
        return {sent.name for sent in self._files.values()}

    def compare_files(self, read_whole: set[str]) -> Iterator[Skipped]:
        """Decides which stored files give way, and tells of those that stay beside a namesake."""
        if self._on_conflict in ("keep", "merge"):
            return
        self._count_stored()
        for batch, sent in self._files.items():
            is_whole = sent.name in read_whole
            replaced = [old for old in self._sizes.get(sent.name, ()) if self._replaces(batch, old, is_whole)]
            if replaced:
                self._successors.append((sent.name, batch, replaced))
        gone = {(name, old) for name, _, replaced in self._successors for old in replaced}
        for name, sizes in self._sizes.items():
            if kept := sum(size for old, size in sizes.items() if (name, old) not in gone):
                detail = (
                    f"{kept:,} documents came from a different file of this name, and stay. "
                    "If they should go, send it with on_conflict=replace (--on-conflict replace)."
                )
                yield Skipped(name, "same_name", detail)

    def _count_stored(self) -> None:
        keys = DocumentEntry.sent_as, DocumentEntry.batch
        counts = in_corpus(select(*keys, func.count()), self._job.corpus_id).group_by(*keys)
        with self._job.read() as session:
            for named in among(DocumentEntry.sent_as, sorted(self.names())):
                for name, batch, size in session.execute(counts.where(named)):
                    self._sizes[name][batch] = size

    def _replaces(self, batch: int, old: int, is_whole: bool) -> bool:
        sent = self._files[batch]
        size = self._sizes[sent.name][old]
        shared, smaller = sent.shared[old], min(sent.rows, size)
        if self._on_conflict or 2 * shared > size:
            return True
        if len(self._sizes[sent.name]) > 1:  # The name is used for different files, so less is no evidence.
            return False
        is_shortened = sent.unchanged == sent.rows
        if is_shortened or 2 * shared == size or (size <= _SMALL_FILE and 3 * shared >= smaller):
            return True
        if 2 * sent.identified < sent.rows and 2 * sent.rows >= size and self._is_corrected(batch, old):
            return True
        if 5 * shared >= smaller and is_whole:
            raise _conflict(
                "file_differs",
                f"{sent.name} has only {shared:,} of the {size:,} documents that came under its name before, "
                f"so it may be another file. Replacing would delete the other {size - shared:,}.",
                " To update those that it has and keep the rest, use merge.",
            )
        return False

    def _is_corrected(self, batch: int, old: int) -> bool:
        """For rows without ids, which a change to a column or a typo in each leaves nothing in common."""
        name = self._files[batch].name
        new, stored = self._sample(name, batch, ShardState.STAGED), self._sample(name, old, ShardState.LIVE)
        texts = {text for text, _ in stored}
        kept = {text for text, _ in new} & texts
        if len(kept) >= _FEW_ROWS and 2 * len(kept) > len(texts):
            return True
        return len(new) == len(stored) and all(map(_is_correction, new, stored))

    def _sample(self, name: str, batch: int, state: ShardState, file: str = "") -> list[tuple[str, str]]:
        """The text and meta of a file's first rows."""
        places = select(DocumentEntry.row, Shard.documents_id).select_from(DocumentEntry)
        places = places.filter_by(sent_as=name, batch=batch, **({"file": file} if file else {}))
        first = in_corpus(places, self._job.corpus_id, state).order_by(DocumentEntry.serial)
        with self._job.read() as session:
            found = session.execute(first.limit(_SAMPLE_ROWS)).all()
        sample = []
        for artifact_id, group in groupby(found, lambda place: place.documents_id):
            table = self._job.load(DocumentTable, artifact_id).table.take([place.row for place in group])
            sample += [(row["text"][:_SAMPLE_CHARACTERS], row["meta"]) for row in table.to_pylist()]
        return sample

    def replaced_entries(self, session: Session) -> Iterator[Entry]:
        """All that came from the files which give way."""
        replaced = {(name, old) for name, _, batches in self._successors for old in batches}
        lacking = {
            name
            for name, batch, batches in self._successors
            if len(batches) > 1 or self._files[batch].shared[batches[0]] < self._sizes[name][batches[0]]
        }
        for named in among(DocumentEntry.sent_as, sorted(lacking)):
            entries = in_corpus(ENTRIES, self._job.corpus_id).where(named).execution_options(yield_per=5000)
            yield from (one for one in read_entries(session, entries) if (one.sent_as, one.batch) in replaced)

    def join_batches(self, session: Session) -> None:
        """What is new of a file becomes one batch with what stays of it."""
        own = select(Shard.id).filter_by(corpus_id=self._job.corpus_id)
        for name, batch, replaced in self._successors:
            sent = self._files[batch]
            if len(replaced) > 1 or sent.unchanged < sent.rows:
                entries = update(DocumentEntry).filter_by(sent_as=name).values(batch=replaced[0])
                entries = entries.where(DocumentEntry.shard_id.concat("").in_(own))
                for others in among(DocumentEntry.batch, [batch, *replaced[1:]]):
                    session.connection().execute(entries.where(others))


def _is_correction(new: tuple[str, str], old: tuple[str, str]) -> bool:
    """Rows that a program fills in from a template are alike too, but differ in a number or a date."""
    one, other = (f"{text} {meta[:_SAMPLE_CHARACTERS]}" for text, meta in (new, old))
    return re.findall(r"\d+", one) == re.findall(r"\d+", other) and fuzz.ratio(one, other) >= _CORRECTED


def _conflict(code: str, cause: str, more: str = "") -> Conflict:
    return Conflict(
        code,
        f"{cause} Nothing was changed. Send it again with on_conflict=replace to replace them, or with "
        f"on_conflict=keep to keep both (--on-conflict on the command line).{more}",
        cause=cause,
    )
