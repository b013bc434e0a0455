"""What may stand as a relation's head or tail."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from termloom_services.corpus.segment_views import SEGMENTS
from termloom_services.corpus.words import Words
from termloom_services.parts import Model, Part
from termloom_services.sets.tagging.tagger import OpenSet, Tagger, tagger_part
from termloom_shared.plain import Json


@dataclass(frozen=True)
class Argument:
    """A set's members or its tagger's mentions, names of some types, any term, or a union of these."""

    members: dict[str, list[str]] = field(default_factory=dict)  # Each with its aliases.
    types: list[str] = field(default_factory=list)
    any_term: bool = False
    open_set: Json | None = None  # An OpenSet, whose tagger then says where the members are meant.
    seeds: list[str] = field(default_factory=list)  # This side of each seed pair.

    @cached_property
    def phrases(self) -> dict[str, str]:
        """Each spelling to look for, with its member."""
        return {phrase: member for member, aliases in self.members.items() for phrase in (member, *aliases)}

    @property
    def is_closed(self) -> bool:
        return not (self.types or self.any_term or self.open_set)

    def as_json(self) -> Json:
        return {name: getattr(self, name) for name in self.__annotations__}

    def lists(self, words: Words, phrases: list[str]) -> np.ndarray:
        return np.isin(words.keys(phrases), words.keys(list(self.phrases)))

    def including(self, words: Words, seeds: list[str]) -> "Argument":
        new = ~self.lists(words, seeds)
        added: dict[str, list[str]] = {seeds[i]: [] for i in np.flatnonzero(new)}
        return replace(self, members=added | self.members, seeds=seeds)


def tagger_parts(model: Model, head: Argument, tail: Argument) -> list[Part[Tagger]]:
    """One for each side that is an open set."""
    return [tagger_part(OpenSet(**one.open_set), model.get(SEGMENTS)) for one in (head, tail) if one.open_set]
