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
        places = [place for place, item in enumerate(batch) if type(item) is Document]
        documents = [item for item in batch if type(item) is Document]
        taken = ids.add([hash(d.id) for d in documents])
        copied = contents.add([hash((d.id, d.text, (d.meta and repr(d.meta)) or "")) for d in documents])
        for number in np.flatnonzero(taken):
            document = documents[number]
            batch[places[number]] = (
                Skipped(document.id, "duplicate", "The upload holds this document already.")
                if copied[number]
                else replace(document, id=f"{document.id}#{fingerprint(document.text, document.meta)}")
            )
        yield from batch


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
