"""Puts documents into tables of a shard's size, so that the rest of an upload need not touch their text."""

from collections.abc import Iterable, Iterator
from dataclasses import astuple, dataclass, field, fields
from operator import attrgetter

import orjson
import pyarrow as pa
import xxhash

from termloom_services.annotation import DOCUMENT_COLUMNS
from termloom_services.reading.source import encoded_fingerprint, encoded_meta
from termloom_shared.plain import Document, Skipped

# In characters. Shards grow with the upload: a small one still fills the cores, and a large one has few.
SMALLEST_SHARD, LARGEST_SHARD = 250_000, 3_000_000
SHARD_ROWS = 20_000


@dataclass(eq=False, slots=True)
class Pack:
    """Documents in the columns of a shard: in `table`, or else in the artifact `stored_as`."""

    ids: list[str] = field(default_factory=list)
    table: pa.Table | None = None
    stored_as: str = ""


@dataclass(slots=True)
class Packed:
    """A `Document` whose text, meta and annotation are in a row of a pack."""

    pack: Pack
    row: int
    id: str
    file: str
    sent_as: str
    batch: int
    part_of: str | None
    number: int | None
    fingerprint: str
    digest: int  # Unlike the fingerprint, it covers the annotation.
    characters: int
    size: int  # With its meta, which needs memory but no analysis.


Listing = list[Packed | Skipped]

_LISTED = attrgetter(*(one.name for one in fields(Packed)[1:]))


class Packer:
    """Fills one pack."""

    def __init__(self) -> None:
        self.pack = Pack()
        self._rows: list[tuple[str, bytes, bytes, str | None]] = []

    def add(self, one: Document) -> Packed:
        text, meta, row = one.text.encode(), encoded_meta(one.meta), len(self._rows)
        self._rows.append((one.id, text, meta, one.conllu))
        digest = xxhash.xxh3_64_intdigest(b"\0".join((meta, str(one.conllu).encode(), text))) - 2**63
        origin = one.file, one.sent_as, one.batch, one.part_of, one.number
        fingerprint, length = encoded_fingerprint(text, meta), len(one.text)
        return Packed(self.pack, row, one.id, *origin, fingerprint, digest, length, length + len(meta) // 16)

    def close(self) -> Pack:
        if self._rows:
            columns = list(zip(*self._rows, strict=True))
            self.pack.ids, self.pack.table = list(columns[0]), pa.table(columns, schema=DOCUMENT_COLUMNS)
        return self.pack


def packs(items: Iterable[Document | Skipped], before: int = 0) -> Iterator[tuple[Pack, Listing]]:
    """Each with its documents and the reports among them. The upload has `before` characters before these."""
    items = iter(items)
    while True:
        packer, room = Packer(), min(max(before // 8, SMALLEST_SHARD), LARGEST_SHARD)
        listing: Listing = []
        for item in items:
            if isinstance(item, Skipped):
                listing.append(item)
            else:
                listing.append(one := packer.add(item))
                room, before = room - one.size, before + one.characters
            if room <= 0 or len(listing) == SHARD_ROWS:
                break
        if not listing:
            return
        yield packer.close(), listing


def packed(items: Iterable[Document | Skipped]) -> Iterator[Packed | Skipped]:
    for _, listing in packs(items):
        yield from listing


def dump_listing(pack: Pack, listing: Listing) -> bytes:
    """One line, for a pack that has been stored."""
    items = [astuple(one) if isinstance(one, Skipped) else _LISTED(one) for one in listing]
    return orjson.dumps([pack.stored_as, items], option=orjson.OPT_APPEND_NEWLINE)


def load_listing(line: bytes) -> Listing:
    stored_as, items = orjson.loads(line)
    pack = Pack(stored_as=stored_as)
    listing = [Packed(pack, *one) if type(one[0]) is int else Skipped(*one) for one in items]
    pack.ids = [one.id for one in listing if isinstance(one, Packed)]
    return listing
