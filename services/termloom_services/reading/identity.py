"""Keeps the documents of one upload apart when their ids repeat."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TypeVar

from termloom_services.arrays.hashes import HashSet
from termloom_services.reading.packing import Packed
from termloom_services.reading.source import fingerprint
from termloom_shared.plain import Document, Skipped

D = TypeVar("D", Document, Packed)

_BATCH_ITEMS, _BATCH_CHARACTERS = 2**14, 2**22


def distinct_ids(items: Iterable[D | Skipped]) -> Iterator[D | Skipped]:
    """A repeated id gets the fingerprint of its content appended; a repeated document is reported."""
    ids, contents = HashSet(), HashSet()
    for batch in in_batches(items):
        documents = [item for item in batch if not isinstance(item, Skipped)]
        taken = ids.add([hash(one.id) for one in documents])
        copied = contents.add([hash((one.id, _fingerprint(one))) for one in documents])
        if not taken.any():
            yield from batch
            continue
        verdicts = zip(taken.tolist(), copied.tolist(), strict=True)
        for item in batch:
            is_taken, is_copy = (False, False) if isinstance(item, Skipped) else next(verdicts)
            if isinstance(item, Skipped) or not is_taken:
                yield item
            elif is_copy:
                yield Skipped(item.id, "duplicate", "The upload holds this document already.")
            else:
                yield (renamed := set_apart(item))
                detail = f"Another document of the upload has this id, so this one is {renamed.id}."
                yield Skipped(item.id, "duplicate_id", detail)


def set_apart(document: D) -> D:
    """With an id of its own, since another document has the one that it came with."""
    return replace(document, id=f"{document.id}#{_fingerprint(document)}", part_of=None)


def _fingerprint(one: Document | Packed) -> str:
    return one.fingerprint if isinstance(one, Packed) else fingerprint(one.text, one.meta)


def in_batches(items: Iterable[D | Skipped]) -> Iterator[list[D | Skipped]]:
    batch, size = [], 0
    for item in items:
        batch.append(item)
        if isinstance(item, Packed):
            size += item.size
        elif isinstance(item, Document):
            size += len(item.text) + (len(repr(item.meta)) if item.meta else 0)
        if size > _BATCH_CHARACTERS or len(batch) == _BATCH_ITEMS:
            yield batch
            batch, size = [], 0
    yield batch
