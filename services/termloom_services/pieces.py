"""A model is stored in pieces, which builds share, and a catalog that lists them.

The corpus is cut into segments: runs of shards, with pieces of their own in which positions count from 0.
Other pieces each hold a partition of the words or terms.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, ClassVar, Generic, Protocol, TypeVar

from termloom_services.arrays import tables
from termloom_shared.plain import Json

T = TypeVar("T")


class Life(Enum):
    """What a piece is kept for."""

    SERVED = auto()
    INCREMENTS = auto()  # A corpus that is always trained in full does without it.
    BUILD = auto()  # It only passes from one step to another.


@dataclass(frozen=True)
class Piece(Generic[T]):
    """A kind of stored dataclass."""

    named: ClassVar[dict[str, "Piece[Any]"]] = {}

    name: str
    kind: type[T]
    per_segment: bool = False
    life: Life = Life.SERVED

    def __post_init__(self) -> None:
        self.named[self.name] = self


@dataclass(frozen=True)
class Catalog:
    """Names pieces by their recipes."""

    language: str = ""
    settings: Json = field(default_factory=dict)
    segments: list[Json] = field(default_factory=list)  # Each {shards, pieces}, in the corpus's order.
    pieces: dict[str, list[str]] = field(default_factory=dict)
    history: Json = field(default_factory=dict)  # See `building.planning`.

    def recipes(self) -> list[str]:
        of_segments = [recipe for segment in self.segments for recipe in segment["pieces"].values()]
        return [*of_segments, *(recipe for some in self.pieces.values() for recipe in some)]


class Shelf(Protocol):
    """Where stored records lie."""

    def open(self, load: Callable[[Any, Path], Any], kind: Any, recipes: Sequence[str]) -> list[Any]: ...

    def has_changed(self) -> bool:
        """Whether what it has opened must be opened again."""


class Pieces:
    """Opens a catalog's pieces, and the views that join them."""

    def __init__(self, catalog: Catalog, shelf: Shelf) -> None:
        self.catalog, self.shelf = catalog, shelf
        self._views: dict[str, Any] = {}

    @staticmethod
    def stored(shelf: Shelf, folder: Path) -> "Pieces":
        return Pieces(tables.load(Catalog, folder), shelf)

    def __len__(self) -> int:
        """The number of segments."""
        return len(self.catalog.segments)

    def all(self, piece: Piece[T], numbers: Iterable[int] | None = None) -> list[T]:
        """Those of the numbered segments or partitions; by default, of all."""
        if piece.per_segment:
            listed = [segment["pieces"].get(piece.name) for segment in self.catalog.segments]
        else:
            listed = self.catalog.pieces.get(piece.name, [])
        return self.open(piece.kind, listed if numbers is None else [listed[number] for number in numbers])

    def one(self, piece: Piece[T], number: int = 0) -> T:
        return self.all(piece, [number])[0]

    def maybe(self, piece: Piece[T]) -> T | None:
        return next(iter(self.all(piece)), None)

    def open(self, kind: type[T], recipes: Sequence[str]) -> list[T]:
        return self.shelf.open(tables.load, kind, recipes)

    def view(self, opener: str) -> Any:
        """`opener` is "module:function", of these pieces."""
        views = self._views
        if opener not in views:
            views[opener] = resolve_name(opener)(self)
        return views[opener]

    def checked(self) -> "Pieces":
        """For one that has been kept from an earlier use."""
        if self.shelf.has_changed():
            self._views = {}
        return self
