"""Finds the vocabulary's names that some names may mean, and measures how alike each pair is."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from rapidfuzz import fuzz, process, utils
from scipy.sparse import csr_array

from termloom_services.arrays.groups import pair_keys
from termloom_services.arrays.strings import fold_all, strings
from termloom_services.thesaurus.linking.alignment import Spelt, covered_shares
from termloom_services.thesaurus.linking.encoded import EncodedNames
from termloom_services.thesaurus.linking.index import SchemeIndex
from termloom_services.thesaurus.linking.stemming import StemBags, bags_of, uninflected
from termloom_services.thesaurus.linking.usage import StemUsage
from termloom_services.vectors.sparse import heaviest
from termloom_services.vectors.store import row_products, unit_rows

Pairs = tuple[np.ndarray, np.ndarray]  # The numbers of the given names, and rows of the index.

_BY_SPELLING, _BY_SUBSTITUTES, _BY_ENCODER = 25, 10, 10
_LEAST_SPREAD = 3


class Comparison:
    """Some names beside those of a vocabulary."""

    def __init__(
        self,
        names: Sequence[str],
        language: str,
        index: SchemeIndex,
        usage: StemUsage,
        encoded: EncodedNames | None,
    ) -> None:
        self._names, self._language, self._index, self._usage = strings(names), language, index, usage
        bags = bags_of(names, language)
        self._spelt = Spelt(bags, index.features.of(bags.stems), usage.rows(bags.stems))
        self._letters = unit_rows(bags.rows @ self._spelt.features)[:, : len(index.features.keys)]
        self._encoded = encoded and (encoded, encoded.encode(names))

    def candidates(self) -> list[Pairs]:
        index = self._index
        found = [
            index.same_as(self._spelt.bags),
            heaviest(self._letters @ index.postings, _BY_SPELLING).nonzero(),
            heaviest(self._substituted() @ index.postings, _BY_SUBSTITUTES).nonzero(),
        ]
        if self._encoded:
            encoded, vectors = self._encoded
            found.append(encoded.nearest(vectors, _BY_ENCODER))
        return found

    def measured(self, candidates: Sequence[Pairs]) -> tuple[Pairs, dict[str, np.ndarray]]:
        """The distinct pairs, and their features."""
        index, own, theirs = self._index, self._spelt, self._index.spelt
        pairs = np.unique(np.concatenate([pair_keys(*one) for one in candidates]))
        name, row = pairs >> 32, pairs.astype(np.int32)
        rows, place = np.unique(row, return_inverse=True)
        bags, written = StemBags(theirs.bags.stems, theirs.bags.rows[rows]), index.name.take(rows)
        shares = covered_shares(own, name, theirs, row, self._usage, self._language)
        same = np.flatnonzero((own.bags.keys()[name] == bags.keys()[place]) & (shares[0] > 0))
        sides = self._names.take(name[same]), written.take(place[same])
        spelling, derived = np.zeros(len(name)), np.zeros(len(name), bool)
        spelling[same] = _spelt_alike(*sides)
        derived[same] = np.not_equal(
            *(bags_of(one.to_pylist(), self._language, uninflected).keys() for one in sides)
        )
        features = {
            "letters": row_products(self._letters[name], unit_rows(bags.rows @ theirs.features)[place]),
            "words": shares[0] * shares[1],
            "spelling": spelling,
            "derived": derived,
            "loose": ~index.exact[row],
        }
        if self._encoded:
            encoded, vectors = self._encoded
            stored = encoded.vectors[rows[rows < len(encoded.vectors)]]
            added = encoded.encode(written[len(stored) :].to_pylist())
            features["encoder"] = row_products(vectors[name], np.vstack([stored, added])[place])
        return (name, row), features

    def _substituted(self) -> csr_array:
        """The names' features, with those of the stems that the corpus uses like theirs."""
        own, theirs, usage = self._spelt, self._index.spelt, self._usage
        asked, common = (
            np.flatnonzero(usage.spread[one.usage_row] >= _LEAST_SPREAD) for one in (own, theirs)
        )
        stem, other, likeness = usage.substitutes(own.usage_row[asked], theirs.usage_row[common])
        swaps = csr_array((likeness, (asked[stem], other)), (len(own.usage_row), len(common)))
        substitutes = unit_rows(swaps) @ unit_rows(theirs.features[common])
        return own.bags.rows @ (unit_rows(own.features)[:, : substitutes.shape[1]] / 2 + substitutes)


def _spelt_alike(ones: pa.Array, others: pa.Array) -> np.ndarray:
    """Of names with the same stems: 1 if equal, 0.6 in another order, and little for organ and organism."""
    sides = [fold_all(side).to_pylist() for side in (ones, others)]
    ratios = process.cpdist(*sides, scorer=fuzz.token_sort_ratio, processor=utils.default_process)
    return np.where(list(map(str.__eq__, *sides)), 1, 0.6 * (ratios / 100) ** 4)
