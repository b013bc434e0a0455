"""A model's text in two parts: the documents that have been deleted, and the rest."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termloom_services.annotation import Text
from termloom_services.arrays.groups import grouped, join, pair_keys
from termloom_services.arrays.masks import count_within
from termloom_services.arrays.ranges import offsets_of, spread
from termloom_services.arrays.strings import among, encode, positions, take_chunked
from termloom_services.corpus.matching import find_readings
from termloom_services.corpus.words import Readings, Words

_FIRST_LOOK, _GROWTH = 64, 32  # Places of a word.


class SplitModel:
    """It reads the deleted documents, and of the rest only as much as it takes to find a phrase there."""

    def __init__(self, text: Text, words: Words, deleted: set[str]) -> None:
        rows, tokens = np.flatnonzero(among(text.documents["id"], deleted)), text.tokens
        self._text, self._words = text, words
        self._tokens = [tokens.sentence_starts[tokens.document_starts[bound]] for bound in (rows, rows + 1)]
        self._starts, self._ends = map(words.places_of, self._tokens)
        places = spread(self._starts, self._ends)[1].astype(np.int32)
        stream = words.stream[places]
        offsets = offsets_of(np.bincount(stream, minlength=len(words.halves)))
        self._deleted = replace(words, places=places[grouped(stream)], offsets=offsets)

    def deleted_has(self, phrases: list[str]) -> np.ndarray:
        if not len(self._starts):
            return np.zeros(len(phrases), bool)
        readings = self._words.read(phrases, as_list=False)
        found, longer = _by_counts(readings, self._deleted.counts(readings.words), len(phrases))
        for matches in find_readings(self._deleted, longer):
            found[matches.phrase] = True
        return found

    def rest_has(self, phrases: list[str]) -> np.ndarray:
        readings, most = self._words.read(phrases, as_list=False), _FIRST_LOOK
        counts = self._words.counts(readings.words) - self._deleted.counts(readings.words)
        found, longer = _by_counts(readings, counts, len(phrases))
        while len(longer.phrase):
            for matches in find_readings(self._words, longer, most=most):
                opened, closed = (
                    np.searchsorted(bounds, matches.start, "right") for bounds in (self._starts, self._ends)
                )
                found[matches.phrase[opened == closed]] = True
            rarest = np.minimum.reduceat(self._words.counts(longer.words), longer.offsets[:-1])
            longer = longer.take(np.flatnonzero(~found[longer.phrase] & (rarest >= most)))
            most *= _GROWTH
        return found

    def deleted_forms(self, phrases: list[str]) -> list[tuple[int, str]]:
        """For the numbers of lemmas that the text never spells, how the deleted documents inflect them."""
        if not len(self._starts):
            return []
        lemmas, lemma, form = self._lemmas
        number = positions([phrase.lower() for phrase in phrases], lemmas)
        known = np.flatnonzero(number >= 0)
        readings = self._words.read([phrases[one] for one in known], as_list=False)
        spelt = readings.phrase[_all_occur(readings, self._words.counts(readings.words))]
        unspelt = np.delete(known, spelt)
        which, pair = join(number[unspelt], lemma)
        forms = self._text.tokens.forms.take(form[pair]).to_pylist()
        return list(zip(unspelt[which].tolist(), forms, strict=True))

    @cached_property
    def _lemmas(self) -> tuple[pa.Array, np.ndarray, np.ndarray]:
        """Those of the deleted documents, and the pairs of one and a form."""
        text, token = self._text, spread(*self._tokens)[1]
        pairs = np.unique(pair_keys(text.tags.lemma[token], text.tokens.form[token]))
        lemmas, lemma = encode(pc.utf8_lower(take_chunked(text.tags.lemmas, pairs >> 32)))
        return lemmas, lemma, pairs.astype(np.int32)


def _by_counts(readings: Readings, counts: np.ndarray, phrases: int) -> tuple[np.ndarray, Readings]:
    """The counts of the words settle single ones, and leave few longer readings to search for."""
    found, possible, lengths = (
        np.zeros(phrases, bool),
        _all_occur(readings, counts),
        np.diff(readings.offsets),
    )
    found[readings.phrase[possible & (lengths == 1)]] = True
    return found, readings.take(np.flatnonzero(possible & (lengths > 1)))


def _all_occur(readings: Readings, counts: np.ndarray) -> np.ndarray:
    return count_within(counts == 0, readings.offsets[:-1], readings.offsets[1:]) == 0
