"""Tells a file that is sent again from another file with the same name or the same ids."""

import operator
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import groupby

from rapidfuzz import fuzz
from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from termloom_services.corpus.documents import DocumentTable
from termloom_services.reading.packing import Packed
from termloom_shared.documents import ENTRIES, Entry, among, entries_named, in_corpus, read_entries
from termloom_shared.errors import Conflict
from termloom_shared.plain import Skipped
from termloom_shared.records.corpora import DocumentEntry, Shard, ShardState
from termloom_worker.running import RunningJob

_FEW_ROWS, _SMALL_FILE = 3, 10
_SAMPLE_ROWS, _SAMPLE_CHARACTERS = 50, 1000
_CORRECTED, _RELATED = 90, 60  # Likeness in percent. Unrelated sentences have about 40.
_SET_APART = "%#" + "_" * 16

Holder = tuple[str, str, int]  # A stored document's `file`, `sent_as` and `batch`.
Row = tuple[str, str]  # A document's text and meta.


@dataclass(slots=True)
class _SentFile:
    """How an uploaded file compares with those that were stored under its name."""

    name: str
    opens_anew: bool  # Its first document is not stored.
    is_one_text: bool
    rows: int = 0
    nameless: int = 0  # Rows that are named by their content.
    counted: int = 0  # Rows whose id is only their number.
    # By the stored batch: how many ids both have, how many of those documents are the same, and the oldest.
    shared: Counter[int] = field(default_factory=Counter)
    unchanged: Counter[int] = field(default_factory=Counter)
    oldest: dict[int, int] = field(default_factory=dict)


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

    def see(
        self,
        documents: Sequence[Packed],
        stored: Sequence[Entry | None],
        same: Sequence[bool],
        were_apart: bool,
    ) -> None:
        """A run of documents from one file, each with the entry of its id and whether it equals that."""
        first = documents[0]
        name, file = first.sent_as, first.file
        if not name:
            return
        if not (sent := self._files.get(first.batch)):
            sent = self._files[first.batch] = _SentFile(name, not stored[0], first.id == name)
        sent.rows += len(documents)
        stems = [one.id[:-17] for one in documents if one.id[-17:-16] == "#"]  # Before a content's hash.
        if unnumbered := stems.count(file):
            self.unnumbered[file] += unnumbered
        sent.nameless += unnumbered + sum(map(str.isdecimal, stems))
        pairs = zip(stored, same, strict=True)
        own = ((entry, is_same) for entry, is_same in pairs if entry and entry.sent_as == name)
        for (batch, is_same), run in groupby(own, lambda pair: (pair[0].batch, pair[1])):
            serials = [entry.serial for entry, _ in run]
            sent.shared[batch] += len(serials)
            sent.unchanged[batch] += is_same * len(serials)
            sent.oldest[batch] = min(sent.oldest.get(batch, serials[0]), *serials)
        numbers = [one.number for one in documents if one.number is not None]
        if numbers:
            table = self._table(first, numbers[0])
            table.rows, table.were_apart = table.rows + len(numbers), table.were_apart or were_apart
            table.lowest, table.highest = min(table.lowest, *numbers), max(table.highest, *numbers)
            for document, entry, is_same in zip(documents, stored, same, strict=True):
                if entry and document.number is not None:
                    counts = table.unchanged if is_same else table.changed
                    counts[entry.file, entry.sent_as, entry.batch] += 1

    def _table(self, document: Packed, number: int) -> _NumberedRows:
        last = self._tables[-1] if self._tables else None
        if last and last.batch == document.batch and last.file == document.file:
            return last
        self._close_table()
        self._tables.append(_NumberedRows(document.file, document.sent_as, document.batch, number))
        return self._tables[-1]

    def _close_table(self) -> None:
        if self._tables:
            table = self._tables[-1]
            if counts := table.only_count(self.unnumbered[table.file]):
                self._files[table.batch].counted += table.rows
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
                        f"of the documents from {other or 'single requests'}, which have the same numbers.",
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
        return table.were_apart or not _mostly(_is_related, new, old)

    def names(self) -> set[str]:
        return {sent.name for sent in self._files.values()}

    def compare_files(self, read_whole: set[str]) -> Iterator[Skipped]:
        """Decides which stored files give way, and tells of those that stay beside a namesake."""
        if self._on_conflict in ("keep", "merge"):
            return
        self._count_stored()
        namesakes = Counter(sent.name for sent in self._files.values())
        for batch, sent in self._files.items():
            is_whole = sent.name in read_whole
            replaced = list(self._replaced(batch, namesakes[sent.name] > 1, is_whole))
            if replaced and is_whole and not (self._on_conflict or sent.shared or sent.is_one_text):
                detail = (
                    "It replaces the last file of this name, with which it shares no row. "
                    "If such files should add up, send them with on_conflict=merge (--on-conflict merge)."
                )
                yield Skipped(sent.name, "replaced_file", detail)
            if replaced:
                self._successors.append((sent.name, batch, replaced))
        yield from self._kept_namesakes()

    def _kept_namesakes(self) -> Iterator[Skipped]:
        kept = {name: Counter(sizes) for name, sizes in self._sizes.items()}
        for sent in self._files.values():
            if sent.shared:
                kept[sent.name].subtract(sent.shared)
        for name, _, replaced in self._successors:
            for old in replaced:
                del kept[name][old]
        for name, sizes in kept.items():
            if count := sizes.total():
                detail = (
                    f"It seems to add to earlier files of this name, so {count:,} of their documents stay. "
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

    def _replaced(self, batch: int, has_namesakes: bool, is_whole: bool) -> Iterator[int]:
        """The stored batches that the file takes the place of."""
        sent = self._files[batch]
        sizes = self._sizes.get(sent.name, {})
        for old, size in sizes.items():
            if self._on_conflict or sent.is_one_text or sent.shared[old] == size:
                yield old
            elif has_namesakes or len(sizes) > 1:  # The name stands for several files, so it tells nothing.
                if 2 * sent.unchanged[old] > size and not self._has_moved_on(sent, old):
                    yield old
            elif self._is_delta(sent, old):
                continue
            elif not (doubt := self._doubt(batch, old)):
                yield old
            elif is_whole:
                raise _conflict(
                    "file_differs",
                    f"{sent.name} {doubt}. Replacing would delete {size - sent.shared[old]:,} of the "
                    f"{size:,} documents that came under its name.",
                    " To update those that it has and keep the rest, use merge.",
                )

    def _repeats(self, sent: _SentFile, old: int) -> bool:
        """A whole file brings along what has not changed, which a delta has no reason to."""
        return 3 * sent.unchanged[old] >= min(sent.rows, self._sizes[sent.name][old])

    def _is_delta(self, sent: _SentFile, old: int) -> bool:
        """It has ids of its own, and holds only what is new or has changed."""
        has_ids = 2 * (sent.nameless + sent.counted) <= sent.rows
        has_most = 2 * sent.shared[old] > self._sizes[sent.name][old]
        return has_ids and not has_most and not self._repeats(sent, old)

    def _has_moved_on(self, sent: _SentFile, old: int) -> bool:
        """Like the next of overlapping extracts, it brings new documents and begins elsewhere."""
        if sent.shared.total() == sent.rows or 2 * sent.nameless > sent.rows:
            return False
        oldest = select(func.min(DocumentEntry.serial)).filter_by(sent_as=sent.name, batch=old)
        with self._job.read() as session:
            first = session.scalar(in_corpus(oldest, self._job.corpus_id))
        return sent.opens_anew or sent.oldest[old] != first

    def _doubt(self, batch: int, old: int) -> str | None:
        """What speaks against deleting the documents that the file lacks."""
        sent = self._files[batch]
        size, shared = self._sizes[sent.name][old], sent.shared[old]
        is_most_lost = size - shared > max(shared, _SMALL_FILE)

        def has_rows(are_alike: Callable[[Row, Row], bool]) -> bool:
            new = self._sample(sent.name, batch, ShardState.STAGED)
            return _mostly(are_alike, new, self._sample(sent.name, old, ShardState.LIVE))

        if 2 * sent.nameless > sent.rows:  # A new column, or a typo in each, gives all rows other ids.
            is_most_lost = is_most_lost and not (2 * sent.rows >= size and has_rows(_is_correction))
        elif not self._repeats(sent, old):
            if not (sent.counted and has_rows(operator.eq)):  # Rows are numbered anew when one is removed.
                return "holds little but changes, so it may be a delta"
        elif self._has_moved_on(sent, old):
            return "begins elsewhere, so it may be the next of overlapping extracts"
        return "differs so much that it may be another file" if is_most_lost else None

    def _sample(self, name: str, batch: int, state: ShardState, file: str = "") -> list[Row]:
        """A file's first rows."""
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
            if len(replaced) > 1 or sent.unchanged.total() < sent.rows:
                entries = update(DocumentEntry).filter_by(sent_as=name).values(batch=replaced[0])
                entries = entries.where(DocumentEntry.shard_id.concat("").in_(own))
                for others in among(DocumentEntry.batch, [batch, *replaced[1:]]):
                    session.connection().execute(entries.where(others))


def _mostly(are_alike: Callable[[Row, Row], bool], new: list[Row], old: list[Row]) -> bool:
    return 2 * sum(any(are_alike(row, other) for other in old) for row in new) >= min(len(new), len(old)) > 0


def _is_related(new: Row, old: Row) -> bool:
    return fuzz.ratio(new[0], old[0]) >= _RELATED


def _is_correction(new: Row, old: Row) -> bool:
    """Rows that a program fills in from a template are alike too, but differ in a number or a date."""
    one, other = new[0], old[0]
    return fuzz.ratio(one, other) >= _CORRECTED and re.findall(r"\d+", one) == re.findall(r"\d+", other)


def _conflict(code: str, cause: str, more: str = "") -> Conflict:
    return Conflict(
        code,
        f"{cause} Nothing was changed. Send it again with on_conflict=replace to replace them, or with "
        f"on_conflict=keep to keep both (--on-conflict on the command line).{more}",
        cause=cause,
    )
