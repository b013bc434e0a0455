"""Candidates while they are being indexed: two spans of an excerpt and what joins them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from termloom_services.annotation import Dep, Pos
from termloom_services.arrays.keys import mix, sequence_keys
from termloom_services.arrays.masks import count_within
from termloom_services.corpus.matching import Matches
from termloom_services.relations.candidates.excerpt import Excerpt
from termloom_services.relations.candidates.graph import AND
from termloom_services.relations.candidates.paths import MAX_STEPS, Paths

SHORT_GAP = 6
_LIST_DEPTH = 4


@dataclass(frozen=True)
class ArgumentPairs:
    """Candidates in an excerpt: `heads`, `tails` and `paths` have a row for each."""

    words: Excerpt
    heads: Matches
    tails: Matches
    paths: Paths

    def __len__(self) -> int:
        return len(self.heads)

    @cached_property
    def order(self) -> np.ndarray:
        """0: the head comes first. 1: the tail does. 2: they overlap."""
        return np.select([self.heads.end <= self.tails.start, self.tails.end <= self.heads.start], [0, 1], 2)

    @cached_property
    def between(self) -> tuple[np.ndarray, np.ndarray]:
        start = np.minimum(self.heads.end, self.tails.end)
        return start, np.maximum(start, np.maximum(self.heads.start, self.tails.start))

    @property
    def gap(self) -> np.ndarray:
        return self.between[1] - self.between[0]

    @cached_property
    def has_path(self) -> np.ndarray:
        return self.paths.length <= MAX_STEPS

    @cached_property
    def shared_governor(self) -> np.ndarray:
        """For "X and Y", the token that the list depends on; else -1."""
        words = self.words
        token = np.minimum(self.heads.end, self.tails.end) - 1
        for _ in range(_LIST_DEPTH):
            token = np.where(
                words.has_dep(Dep.CONJ, Dep.FLAT, Dep.COMPOUND)[token], words.parent[token], token
            )
        listed = (self.paths.length == 1) & (self.paths.steps[:, 0] == AND)
        return np.where(listed & (words.parent[token] != token), words.parent[token], -1)

    @cached_property
    def surface_pattern(self) -> np.ndarray:
        """The words between, in order; 0 if there are many."""
        start, end = self.between
        short = self.gap <= SHORT_GAP
        return mix(self.order, sequence_keys(self.words.stem, start, np.where(short, end, start))) * short

    @cached_property
    def pattern(self) -> np.ndarray:
        stems = np.where(self.paths.nodes >= 0, self.words.stem[self.paths.nodes], 0)
        path = mix(*self.paths.steps.T, *stems.T, np.where(self.paths.length <= 1, self.order, 0))
        # Parsers guess at "X, Y" or "Y (X)", whose surface says all there is to say.
        start, end = self.between
        bare = (self.gap <= 1) & (count_within(self.words.pos != Pos.PUNCT, start, end) == 0)
        return np.where(self.has_path & ~(bare & (self.paths.length <= 1)), path, self.surface_pattern)

    @property
    def lexicalised(self) -> np.ndarray:
        """The pattern has a word that says more than "of" or "has"."""
        telling = self.words.is_content & ~self.words.is_word(self.words.language.light_verbs)
        on_path = ((self.paths.nodes >= 0) & telling[self.paths.nodes]).any(axis=1)
        return np.where(self.has_path, on_path, count_within(telling, *self.between) > 0)
