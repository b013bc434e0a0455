"""Matches the words of two names: by their spelling, or by how the corpus uses them."""

from dataclasses import dataclass

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Indel, Prefix
from scipy.sparse import csr_array

from termloom_services.arrays.groups import pair_keys
from termloom_services.arrays.ranges import spread
from termloom_services.languages.language import get_language
from termloom_services.thesaurus.linking.stemming import StemBags
from termloom_services.thesaurus.linking.usage import StemUsage
from termloom_services.vectors.store import row_products, unit_rows

_SHORTEST_ROOT = 4
_LEAST_LIKENESS, _MISSPELT, _EQUAL = 0.3, 0.8, 0.99
_MOST_WORDS = 12  # Of a name's that are matched. A systematic chemical name may have a hundred.


@dataclass(frozen=True)
class Spelt:
    """Some names, word by word."""

    bags: StemBags
    features: csr_array  # A row a stem: see index.Features.
    usage_row: np.ndarray  # int32 a stem: its row in StemUsage.


def covered_shares(
    one: Spelt, ones: np.ndarray, other: Spelt, others: np.ndarray, usage: StemUsage, language: str
) -> list[np.ndarray]:
    """For each side of the pairs of names, the share of its words, by rarity, that the other side has."""
    (pair, stem), (other_pair, other_stem) = _words(one, ones), _words(other, others)
    starts = np.searchsorted(other_pair, np.arange(len(ones) + 1))
    left, right = spread(starts[pair], starts[pair + 1])
    distinct, which = np.unique(pair_keys(stem[left], other_stem[right]), return_inverse=True)
    likeness = _likeness(one, distinct >> 32, other, distinct.astype(np.int32), usage, language)[which]
    # A word that has its equal stands for no other: "index" does not cover the "GiST" of "GiST index".
    equal = likeness > _EQUAL
    likeness[~equal & (np.isin(left, left[equal]) | np.isin(right, right[equal]))] = 0
    shares = []
    for words, owner, rows in (
        (left, pair, one.usage_row[stem]),
        (right, other_pair, other.usage_row[other_stem]),
    ):
        best, weights = np.zeros(len(owner), np.float32), usage.weights(rows)
        np.maximum.at(best, words, likeness)
        found, whole = (np.bincount(owner, part, len(ones)) for part in (best * weights, weights))
        shares.append(found / whole.clip(1e-9))
    return shares


def _words(spelt: Spelt, names: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    rows = spelt.bags.rows
    first = rows.indptr[names]
    owner, at = spread(first, np.minimum(rows.indptr[names + 1], first + _MOST_WORDS))
    return owner, rows.indices[at]


def _likeness(
    one: Spelt, ones: np.ndarray, other: Spelt, others: np.ndarray, usage: StemUsage, language: str
) -> np.ndarray:
    """Of pairs of stems, from 0 to 1."""
    stems = one.bags.stems.take(ones).to_pylist(), other.bags.stems.take(others).to_pylist()
    sizes = sum(np.fromiter(map(len, side), int, len(side)) for side in stems)
    root = process.cpdist(*stems, scorer=Prefix.similarity)
    own = unit_rows(one.features)[:, : other.features.shape[1]]
    spelling = np.maximum.reduce(
        [
            row_products(own[ones], unit_rows(other.features[others])),
            np.where(root >= _SHORTEST_ROOT, 2 * root / sizes, 0),
            process.cpdist(*stems, scorer=Indel.normalized_similarity, score_cutoff=_MISSPELT) ** 2,
        ]
    )
    use = usage.likeness(one.usage_row[ones], other.usage_row[others])
    likeness = np.maximum(spelling * (spelling > _LEAST_LIKENESS), use)
    return np.where(_are_contrasted(*stems, language), 0, likeness).astype(np.float32)


def _are_contrasted(ones: list[str], others: list[str], language: str) -> np.ndarray:
    """Hypotension and hypertension, typical and atypical, 1 and 2: close in spelling and in use."""
    known = get_language(language)
    swaps = [*known.opposite_affixes, *((prefix, "") for prefix in known.negative_prefixes)]
    swaps += [pair[::-1] for pair in swaps]
    opposites = {
        word: {
            new + word[len(old) :]
            for old, new in swaps
            if word.startswith(old) and len(word) - len(old) >= _SHORTEST_ROOT
        }
        for word in set(ones)
    }
    pairs = zip(ones, others, strict=True)
    return np.array([b in opposites[a] or (a != b and (len(a) == 1 or a.isdigit())) for a, b in pairs], bool)
