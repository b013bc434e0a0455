"""Keeps the documents of one upload apart when their ids repeat."""

from collections.abc import Iterator
from dataclasses import replace

from termloom_services.arrays.hashes import HashSet
from termloom_services.reading.source import Items, fingerprint
from termloom_shared.plain import Document, Skipped

_BATCH_ITEMS, _BATCH_CHARACTERS = 2**14, 2**22


def distinct_ids(items: Items) -> Items:
    """A repeated id gets the fingerprint of its content appended; a repeated document is reported."""
    ids, contents = HashSet(), HashSet()
    for batch, hashes in _batches(items):
        documents = [item for item in batch if type(item) is Document]
        taken = ids.add([hash(d.id) for d in documents])
        copied = contents.add(hashes)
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


def _batches(items: Items) -> Iterator[tuple[list[Document | Skipped], list[int]]]:
    """With a hash of all that each of their documents holds."""
    batch, hashes, size = [], [], 0
    for item in items:
        batch.append(item)
        if type(item) is Document:
            meta = repr(item.meta) if item.meta else ""
            hashes.append(hash((item.id, item.text, meta)))
            size += len(item.text) + len(meta)
        if size > _BATCH_CHARACTERS or len(batch) == _BATCH_ITEMS:
            yield batch, hashes
            batch, hashes, size = [], [], 0
    yield batch, hashes
