"""Links terms that are made of the same words: in another order, or with one of them in another form."""

from collections.abc import Iterator

import numpy as np

from termloom_services.annotation import Pos, has_pos
from termloom_services.arrays.groups import first_equal, join
from termloom_services.arrays.keys import sequence_keys
from termloom_services.arrays.ranges import offsets_of, spread
from termloom_services.arrays.strings import regex_mask
from termloom_services.corpus.concepts.linking.names import Names
from termloom_services.corpus.concepts.linking.spellings import variant
from termloom_services.corpus.concepts.links import SURE, Doubt, NameLink

# Words alone, with no figures or strokes: "15/HTN" is a piece of a table.
_PLAIN_PHRASE = r"^\pL[\pL\pN'’-]*( \pL[\pL\pN'’-]*)+$"


class Phrasings:
    """The words of the terms that stand on their own and have several."""

    def __init__(self, names: Names) -> None:
        terms, words = names.terms, names.words
        self._names = names
        self._is_sound = (terms.completeness >= 0.5) & regex_mask(terms.term, _PLAIN_PHRASE)
        self._ids = np.flatnonzero(self._is_sound)
        first = terms.offsets[self._ids]
        self._start, self._end = words.places_of(terms.start[first]), words.places_of(terms.end[first])
        self._owner, self._place = spread(self._start, self._end)
        self._word = words.stream[self._place]

    def reordered(self) -> Iterator[NameLink]:
        """Such as "loss of blood" and "blood loss"."""
        names, language = self._names, self._names.language
        if language.head_comes_first:
            return
        at = np.flatnonzero(np.isin(self._word, self._ids_of(sorted(language.genitives))))
        owner, place = self._owner[at], self._place[at]
        article = np.isin(
            names.words.stream.take(place + 1, mode="clip"), self._ids_of(sorted(language.articles))
        )
        pieces = [
            (np.minimum(place + 1 + article, self._end[owner]), self._end[owner]),
            (self._start[owner], place),
        ]
        found, short = self._indexed(names.words.stream, pieces)
        long = self._ids[owner[found]]
        terms, pos = names.terms, names.text.tags.pos
        kept = np.minimum(terms.count[long], terms.count[short]) > 1
        kept &= has_pos(pos[names.words.token[self._end[owner[found]] - 1]], Pos.NOUN, Pos.UNKNOWN)
        # The "number of rows" is no "row number", nor the University of Miami "Miami University".
        kept &= names.are_uninflected(terms.term.take(long).to_pylist())
        kept &= regex_mask(terms.term.take(long), r"^\p{Ll}")
        full = names.base_forms(short[kept])
        for a, b in zip(full, terms.term.take(long[kept]).to_pylist(), strict=True):
            head = a.split()[-1]
            if head not in language.measures and head in b.split():
                yield variant(a, b, sure=True)

    def respelt(self, links: list[NameLink]) -> Iterator[NameLink]:
        """Such as "haemolytic anaemia" and "hemolytic anemia", given the sure links of their words."""
        plain = np.arange(len(self._names.words.offsets))
        full, other = self._ids_of([one.full for one in links]), self._ids_of([one.other for one in links])
        plain[other[(full >= 0) & (other >= 0)]] = full[(full >= 0) & (other >= 0)]
        offsets = offsets_of(self._end - self._start)
        first = first_equal(sequence_keys(plain[self._word], offsets[:-1], offsets[1:]))
        later = np.flatnonzero(first != np.arange(len(first)))
        for a, b in zip(
            *(self._names.base_forms(self._ids[side]) for side in (first[later], later)), strict=True
        ):
            yield NameLink(a, b, False, SURE, True, Doubt.IMPLIED)

    def abbreviated(self, links: list[NameLink]) -> Iterator[NameLink]:
        """Such as "LV dysfunction" and "left ventricular dysfunction", even if LV alone is ambiguous."""
        names = self._names
        longs = names.words.read([one.full for one in links])
        at, reading = join(self._word, self._ids_of([one.other for one in links])[longs.phrase])
        owner, place, size = self._owner[at], self._place[at], len(names.words.stream)
        spelt_out = size + longs.offsets[reading], size + longs.offsets[reading + 1]
        pieces = [(self._start[owner], place), spelt_out, (place + 1, self._end[owner])]
        found, long = self._indexed(np.append(names.words.stream, longs.words), pieces)
        full, other = names.base_forms(long), names.base_forms(self._ids[owner[found]])
        bases = (links[one] for one in longs.phrase[reading[found]])
        for a, b, base, ours, theirs in zip(
            full, other, bases, names.documents(full), names.documents(other), strict=True
        ):
            if base.sure:
                yield NameLink(a, b, True, base.chance, True, base.doubt or Doubt.IMPLIED)
            elif base.doubt in (Doubt.AMBIGUOUS, Doubt.UNEXPLAINED) and ours & theirs:
                yield NameLink(a, b, True, SURE, True, Doubt.NONE)

    def _indexed(
        self, words: np.ndarray, pieces: list[tuple[np.ndarray, np.ndarray]]
    ) -> tuple[np.ndarray, np.ndarray]:
        """Which rows of the pieces, ranges of `words`, make a sound term when joined; and those terms."""
        start, end = (np.column_stack(side) for side in zip(*pieces, strict=True))
        offsets = offsets_of((end - start).sum(axis=1))
        keys = sequence_keys(words[spread(start.ravel(), end.ravel())[1]], offsets[:-1], offsets[1:])
        term = self._names.terms.ids_of_keys(keys)
        found = np.flatnonzero(np.append(self._is_sound, False)[term])
        return found, term[found]

    def _ids_of(self, phrases: list[str]) -> np.ndarray:
        """The word that each phrase is, or -1 if it is several."""
        read = self._names.words.read(phrases, as_list=False)
        single = np.diff(read.offsets) == 1
        return read.likeliest(np.where(single, np.append(read.words, -1)[read.offsets[:-1]], -1))
