"""Links as each family of names gives them, and how those become `NameLinks`.

A family's links are worked out together: those of a short form, of a pair of words, or of a term.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import IntEnum, auto
from itertools import compress
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termloom_services.arrays.groups import numbered
from termloom_services.arrays.keys import mix, string_keys
from termloom_services.arrays.records import take_rows
from termloom_services.arrays.strings import strings
from termloom_services.corpus.concepts.linking.names import Names
from termloom_services.corpus.concepts.links import Doubt, NameLink, NameLinks
from termloom_shared.spelling import fold


class LinkSource(IntEnum):
    """What shows a link. Of two that are as sure, the earlier counts."""

    SHORT_FORM = auto()
    WORD = auto()
    COMPOUND = auto()  # From here on, the family is a term's key.
    REORDERED = auto()
    RESPELT = auto()  # From here on, it follows from the link of a word.
    ABBREVIATED = auto()


class Found(NamedTuple):
    """A row of `FoundLinks`."""

    link: NameLink
    source: LinkSource
    family: int
    gist: int = 0
    rank: int = 0
    letters: int = 0
    has_rivals: bool = False


@dataclass(frozen=True)
class FoundLinks(NameLinks):
    """Several families may give one link, which lasts as long as any of them does."""

    source: np.ndarray
    family: np.ndarray
    gist: np.ndarray  # Unless it is 0, links with the same say the same, and the least `rank` counts.
    rank: np.ndarray
    letters: np.ndarray  # On the first link of a short form that is defined more than once; otherwise 0.
    has_rivals: np.ndarray  # That short form has a second meaning.
    full_key: np.ndarray  # A hash of the folded name.
    other_key: np.ndarray
    full_word: np.ndarray  # The word that the name is, if terms' links may follow from it; or -1.
    other_word: np.ndarray

    @staticmethod
    def of(names: Names, found: Iterable[Found]) -> "FoundLinks":
        rows = [(*one.link, *one[1:]) for one in found]
        full, other, *columns = zip(*rows, strict=True) if rows else [()] * (2 + len(_KINDS))
        arrays = {
            name: np.array(one, kind) for (name, kind), one in zip(_KINDS.items(), columns, strict=True)
        }
        words, source = np.full((2, len(rows)), -1, np.int32), arrays["source"]
        for ids, side, wanted in zip(
            words, (full, other), (source == LinkSource.WORD, source <= LinkSource.WORD), strict=True
        ):
            ids[wanted] = names.word_ids(list(compress(side, wanted)))
        return FoundLinks(
            strings(full),
            strings(other),
            **arrays,
            full_key=string_keys(map(fold, full)),
            other_key=string_keys(map(fold, other)),
            full_word=words[0],
            other_word=words[1],
        )

    def take(self, rows: np.ndarray) -> "FoundLinks":
        return take_rows(self, rows)

    def contents(self) -> np.ndarray:
        """A hash of what each says."""
        return mix(self.full_key, self.other_key, self.doubt, self.other_word)[: len(self.doubt)]

    def settled(self) -> NameLinks:
        """Of two links between the same names, the less doubtful stays."""
        order = np.lexsort((self.rank, self.source))
        order = order[(self.gist[order] == 0) | _are_first(self.gist[order])]
        source, doubt, full, other = (
            one[order] for one in (self.source, self.doubt, self.full_key, self.other_key)
        )
        # An engine applies the longest rule only, which hides those for its words.
        follows = source >= LinkSource.RESPELT
        in_rules = pa.array(
            np.concatenate([side[~follows & (doubt == Doubt.NONE)] for side in (full, other)])
        )
        implied = np.flatnonzero(follows & (doubt == Doubt.IMPLIED))
        for side in (full, other):
            doubt[implied[pc.is_in(side[implied], in_rules).to_numpy(False)]] = Doubt.NONE
        best = np.lexsort((doubt != Doubt.NONE, ~self.sure[order]))
        best = best[_are_first((full + other)[best]) & (full != other)[best]]
        links = NameLinks(**{name: getattr(self, name) for name in NameLinks.__annotations__})
        links = replace(take_rows(links, order[best]), doubt=doubt[best])
        names = pa.table({"full": links.full, "other": links.other})
        return take_rows(
            links, pc.sort_indices(names, [(one, "ascending") for one in names.column_names]).to_numpy()
        )


_KINDS = {
    "is_abbreviation": bool,
    "chance": np.float32,
    "sure": bool,
    "doubt": np.uint8,
    "source": np.uint8,
    "family": np.uint64,
    "gist": np.uint64,
    "rank": np.int32,
    "letters": np.uint8,
    "has_rivals": bool,
}


def _are_first(keys: np.ndarray) -> np.ndarray:
    return np.diff(np.maximum.accumulate(numbered(keys)[1]), prepend=-1) > 0
