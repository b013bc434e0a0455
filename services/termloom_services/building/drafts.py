"""A model while it is being built, and what a step of the build sees of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pkgutil import resolve_name
from typing import Any, NamedTuple, Protocol, TypeVar

from termloom_services.annotation import Text
from termloom_services.arrays.tallies import Partition, Tally
from termloom_services.corpus.terms.index import TERMS, TermIndex
from termloom_services.corpus.words import WORDS, Words
from termloom_services.parts import TEXT
from termloom_services.pieces import Catalog, Life, Piece, Pieces, Shelf
from termloom_shared.plain import Progress

T = TypeVar("T")

Made = dict[Piece[Any], Any]  # A step's records.


@dataclass(frozen=True)
class Draft:
    """The model `previous`, less its segments `removed`, with the catalog's segments `added`.

    A full training is the same with an empty model before it.
    """

    catalog: Catalog
    added: list[int]
    previous: Catalog = field(default_factory=Catalog)
    removed: list[int] = field(default_factory=list)

    @property
    def is_increment(self) -> bool:
        return bool(self.previous.segments)

    @property
    def kept(self) -> list[int]:
        return sorted(set(range(len(self.catalog.segments))) - set(self.added))

    def with_results(self, tasks: Sequence["StepTask"], results: Sequence[dict[str, str]]) -> "Draft":
        """A result has recipes by the names of their pieces. Partitions follow those that are there."""
        segments = [one | {"pieces": dict(one["pieces"])} for one in self.catalog.segments]
        pieces = dict(self.catalog.pieces)
        for task, made in zip(tasks, results, strict=True):
            for name, recipe in made.items():
                if Piece.named[name].per_segment:
                    segments[task.number]["pieces"][name] = recipe
                else:
                    pieces[name] = [*pieces.get(name, ()), recipe]
        return replace(self, catalog=replace(self.catalog, segments=segments, pieces=pieces))

    def inheriting(self, *pieces: Piece[Any], less: int = 0) -> "Draft":
        """With those of the previous model, but for so many of the last."""
        earlier = {
            one.name: self.previous.pieces[one.name] for one in pieces if one.name in self.previous.pieces
        }
        listed = self.catalog.pieces | {name: some[: len(some) - less] for name, some in earlier.items()}
        return replace(self, catalog=replace(self.catalog, pieces=listed))

    def finished(self) -> Catalog:
        lives = {Life.SERVED, Life.INCREMENTS} if self.catalog.history["grows"] else {Life.SERVED}

        def lasting(pieces: dict[str, T]) -> dict[str, T]:
            return {name: one for name, one in pieces.items() if Piece.named[name].life in lives}

        segments = [one | {"pieces": lasting(one["pieces"])} for one in self.catalog.segments]
        return replace(self.catalog, segments=segments, pieces=lasting(self.catalog.pieces))


class Work:
    """What a step reads."""

    def __init__(self, draft: Draft, shelf: Shelf, progress: Progress) -> None:
        self.draft, self.progress, self.settings = draft, progress, draft.catalog.settings
        self.now, self.before = Pieces(draft.catalog, shelf), Pieces(draft.previous, shelf)

    def added(self, piece: Piece[T]) -> list[T]:
        return self.now.all(piece, self.draft.added)

    def kept(self, piece: Piece[T]) -> list[T]:
        return self.now.all(piece, self.draft.kept)

    def removed(self, piece: Piece[T]) -> list[T]:
        return self.before.all(piece, self.draft.removed)

    def updated(
        self, total: Piece[T], own: Piece[T], tally: Callable[[T], Tally], partition: Partition
    ) -> Tally:
        """A partition of the sum of all segments' tallies, from the previous one and those that changed."""
        gained = map(tally, [*self.before.all(total), *self.added(own)])
        return Tally.sum([*gained, *(-tally(one) for one in self.removed(own))], partition).without_zeros()

    @property
    def text(self) -> Text:
        return self.now.view(TEXT.view)

    @property
    def words(self) -> Words:
        return self.now.view(WORDS.view)

    @property
    def terms(self) -> TermIndex:
        return self.now.view(TERMS.view)


class StepTask(NamedTuple):
    """One call of a step: for a segment, or for one of so many partitions."""

    step: str  # "module:function", of (Work, Partition) -> Made.
    number: int = 0
    of: int = 1

    def run(self, draft: Draft, shelf: Shelf, progress: Progress) -> Made:
        return resolve_name(self.step)(Work(draft, shelf, progress), Partition(self.number, self.of))


class Workshop(Protocol):
    """Where a build's steps run. In a worker that may suspend the job, which then starts over."""

    @property
    def shelf(self) -> Shelf: ...

    def run(self, stage: str, draft: Draft, tasks: Sequence[StepTask]) -> list[dict[str, str]]:
        """Runs the tasks side by side. Each result has recipes by the names of their pieces."""
