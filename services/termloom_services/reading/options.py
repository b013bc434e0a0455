"""How files are read, and how much of them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ReadLimits:
    """Bounds on what an upload may unpack to."""

    expanded_bytes: int = 256 * 2**30  # English Wikipedia unpacks to less than half of it.
    archive_depth: int = 5  # Layers of archives and compression: a .tar.gz is two.
    document_characters: int = 50_000_000
    json_depth: int = 64
    expansion_ratio: int = 200  # Unpacked over packed size, for files that unpack to more than 512 MiB.


@dataclass(frozen=True)
class ReadOptions:
    """What the user says about an upload's files. Whatever is left out is detected."""

    language: str | None = None  # Which side of a translation memory to take.
    format: str | None = None
    text_field: str | None = None  # "title,abstract" joins several; "a.b" reaches into an object.
    id_field: str | None = None
    encoding: str | None = None
    mask: tuple[str, ...] = ()  # "email", "phone".
    mask_patterns: tuple[str, ...] = ()
    mask_key: str = ""
    limits: ReadLimits = ReadLimits()
