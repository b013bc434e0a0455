"""Gathers all statements as pairs of terms."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np

from termloom_services.arrays.groups import best_of, pair_keys
from termloom_services.arrays.masks import count_within
from termloom_services.corpus.concepts.definitions import Definitions
from termloom_services.corpus.concepts.examples import find_examples
from termloom_services.corpus.concepts.genera import find_genera
from termloom_services.corpus.concepts.juxtapositions import find_juxtapositions
from termloom_services.corpus.concepts.statements import Pattern
from termloom_services.corpus.concepts.wording import Wording

_LONGEST_KIND = 4  # Tokens.


@dataclass(frozen=True)
class HypernymClaims:
    """A row for each statement and term in its broader phrase: "heavy metals", and "metals"."""

    narrower: np.ndarray
    broader: np.ndarray
    head: np.ndarray  # The shortest such term of its statement.
    sentence: np.ndarray
    pattern: np.ndarray
    doubts: np.ndarray


def find_claims(wording: Wording, definitions: Definitions) -> HypernymClaims:
    found = list(
        chain(find_examples(wording), find_genera(wording, definitions), find_juxtapositions(wording))
    )
    pattern = np.repeat([some.pattern for some in found], [len(some.start) for some in found])
    narrower, start, core_end, end, doubts = (
        np.concatenate([getattr(some, name) for some in found])
        for name in ("narrower", "start", "core_end", "end", "doubts")
    )
    row, first, last = map(np.concatenate, zip(*_kinds(wording, start, core_end, end), strict=True))
    broader, language = wording.term_of(first, last), wording.language
    kept = (broader >= 0) & (broader != narrower[row]) & wording.roles.counted[first]
    vague = wording.is_among(language.vague_nouns)
    kept &= ~vague[narrower[row]]
    # "Major cities" are no class, and "spectrum drug" is a piece of "broad-spectrum drug".
    opinion = wording.cues.among(language.appraisals | language.back_references)
    kept &= count_within(opinion, first, last) == 0
    kept &= ~wording.cues.among("-", first - 1) & ~wording.cues.among("-", last)
    row, first, last, broader = row[kept], first[kept], last[kept], broader[kept]
    head = broader[best_of(row, first - last)][np.unique(row, return_inverse=True)[1]]
    no_class = vague[broader] | (wording.is_name[broader] & (last - first == 1))
    doubts = doubts[row] + 2 * no_class + 0.5 * (wording.count[broader] < 2)
    # "The PostgreSQL server" tells nothing if there is "the PostgreSQL manual" too.
    label = np.flatnonzero((pattern[row] == Pattern.LABEL) | (pattern[row] == Pattern.KIND_LAST))
    term = narrower[row[label]]
    _, pair, times = np.unique(pair_keys(term, head[label]), return_inverse=True, return_counts=True)
    doubts[label] += np.log(np.bincount(term)[term] / times[pair]) * 2
    return HypernymClaims(narrower[row], broader, head, wording.cues.sentence[first], pattern[row], doubts)


def _kinds(
    wording: Wording, start: np.ndarray, core_end: np.ndarray, end: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """The parts of each phrase that hold its head, as (the phrase's number, start, end)."""
    row = np.flatnonzero(core_end < end)
    yield row, start[row], end[row]
    for length in range(1, _LONGEST_KIND + 1):
        row = np.flatnonzero(core_end - start >= length)
        first = start[row] if wording.language.head_comes_first else core_end[row] - length
        yield row, first, first + length
