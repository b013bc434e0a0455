"""Keeps the documents of one upload apart when their ids repeat."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from termloom_services.reading.source import Items, fingerprint
from termloom_shared.plain import Document, Skipped

_BATCH_ITEMS, _BATCH_CHARACTERS = 2**14, 2**22


class _Seen:
    """A set of hashes at eight bytes each: sorted runs, merged as they grow."""

    def __init__(self) -> None:
        self._runs: list[np.ndarray] = []

    def add(self, hashes: list[int]) -> np.ndarray:
        """Which of them came before, in this call or an earlier one."""
        distinct, first = np.unique(np.array(hashes, np.int64), return_index=True)
        new = np.ones(len(distinct), bool)
        for run in self._runs:
            new &= run.take(run.searchsorted(distinct), mode="clip") != distinct
        run = distinct[new]
        while self._runs and len(self._runs[-1]) <= len(run):
            run = np.sort(np.concatenate([self._runs.pop(), run]), kind="stable")
        if len(run):
            self._runs.append(run)
        repeated = np.ones(len(hashes), bool)
        repeated[first[new]] = False
        return repeated


def distinct_ids(items: Items) -> Items:
    """A repeated id gets the fingerprint of its content appended; a repeated document is reported."""
    ids, contents = _Seen(), _Seen()
    for batch in _batches(items):
        documents = [item for item in batch if type(item) is Document]
        taken = ids.add([hash(d.id) for d in documents])
        copied = contents.add([hash((d.id, d.text, repr(d.meta) if d.meta else "")) for d in documents])
        if not taken.any():
            yield from batch
            continue
        verdicts = zip(taken.tolist(), copied.tolist(), strict=True)
        for item in batch:
            is_taken, is_copy = next(verdicts) if isinstance(item, Document) else (False, False)
            if isinstance(item, Skipped) or not is_taken:
                yield item
            elif is_copy:
                yield Skipped(item.id, "duplicate", "The upload holds this document already.")
            else:
                yield (renamed := set_apart(item))
                detail = f"Another document of the upload has this id, so this one is {renamed.id}."
                yield Skipped(item.id, "duplicate_id", detail)


def set_apart(document: Document) -> Document:
    """With an id of its own, since another document has the one that it came with."""
    return replace(document, id=f"{document.id}#{fingerprint(document.text, document.meta)}", part_of=None)


def _batches(items: Items) -> Iterator[list[Document | Skipped]]:
    batch, size = [], 0
    for item in items:
        batch.append(item)
        if type(item) is Document:
            size += len(item.text) + (len(repr(item.meta)) if item.meta else 0)
        if size > _BATCH_CHARACTERS or len(batch) == _BATCH_ITEMS:
            yield batch
            batch, size = [], 0
    yield batch
