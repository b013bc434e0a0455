"""Links terms that are made of the same words: in another order, or with one of them in another form."""

from collections.abc import Iterator
from itertools import compress, islice, product

import numpy as np

from termloom_services.annotation import Pos, has_pos
from termloom_services.arrays.groups import best_of, join
from termloom_services.arrays.keys import mix, sequence_keys
from termloom_services.arrays.ranges import offsets_of, spread
from termloom_services.arrays.strings import regex_mask
from termloom_services.corpus.concepts.linking.found import Found, FoundLinks, LinkSource
from termloom_services.corpus.concepts.linking.names import Names
from termloom_services.corpus.concepts.linking.spellings import variant
from termloom_services.corpus.concepts.linking.triggers import Triggers
from termloom_services.corpus.concepts.links import SURE, Doubt, NameLink
from termloom_services.corpus.terms.index import TermRows

# Words alone, with no figures or strokes: "15/HTN" is a piece of a table.
_PLAIN_PHRASE = r"^\pL[\pL\pN'’-]*( \pL[\pL\pN'’-]*)+$"
_MOST_RESPELLINGS = 32
LEAST_COMPLETENESS = 0.5


def are_sound(terms: TermRows, ids: np.ndarray) -> np.ndarray:
    """Which stand on their own and have several words."""
    return (terms.completeness[ids] >= LEAST_COMPLETENESS) & regex_mask(terms.term.take(ids), _PLAIN_PHRASE)


def word_triggers(words: np.ndarray) -> np.ndarray:
    return mix(words, 0, 0)[: len(words)]  # Not the key of the term that is just that word.


class Phrasings:
    """The words of those among some terms that are sound. Each may be linked to any term of the corpus."""

    def __init__(self, names: Names, ids: np.ndarray) -> None:
        terms, words = names.terms, names.words
        self._names, self._ids = names, ids[are_sound(terms, ids)]
        first = terms.offsets[self._ids]
        start, self._end = words.places_of(terms.start[first]), words.places_of(terms.end[first])
        self._owner, place = spread(start, self._end)
        self._word, self._offsets = words.stream[place], offsets_of(self._end - start)
        self._sought = [(word_triggers(self._word), self._owner)]

    def triggers(self) -> Triggers:
        """The terms by their words, and by the keys of the terms that have been looked up for them."""
        keys, owner = map(np.concatenate, zip(*self._sought, strict=True))
        return Triggers.of(keys, self._names.terms.key[self._ids[owner]])

    def reordered(self) -> Iterator[Found]:
        """Such as "loss of blood" and "blood loss"."""
        names, language = self._names, self._names.language
        if language.head_comes_first:
            return
        at = np.flatnonzero(np.isin(self._word, names.word_ids(sorted(language.genitives))))
        owner = self._owner[at]
        article = np.isin(self._word.take(at + 1, mode="clip"), names.word_ids(sorted(language.articles)))
        start, end = self._offsets[owner], self._offsets[owner + 1]
        pieces = [(np.minimum(at + 1 + article, end), end), (start, at)]
        found, short = self._indexed(self._word, pieces, owner)
        long = self._ids[owner[found]]
        terms, pos = names.terms, names.text.tags.pos
        kept = np.minimum(terms.count[long], terms.count[short]) > 1
        kept &= has_pos(pos[names.words.token[self._end[owner[found]] - 1]], Pos.NOUN, Pos.UNKNOWN)
        # The "number of rows" is no "row number", nor the University of Miami "Miami University".
        kept &= names.are_uninflected(terms.term.take(long).to_pylist())
        kept &= regex_mask(terms.term.take(long), r"^\p{Ll}")
        full = names.base_forms(short[kept])
        for a, b, term in zip(full, terms.term.take(long[kept]).to_pylist(), long[kept], strict=True):
            head = a.split()[-1]
            if head not in language.measures and head in b.split():
                yield self._found(variant(a, b, sure=True), LinkSource.REORDERED, term)

    def respelt(self, links: FoundLinks) -> Iterator[Found]:
        """Such as "haemolytic anaemia" and "hemolytic anemia", given the sure links of their words."""
        usable = (
            (links.source == LinkSource.WORD) & links.sure & (links.full_word >= 0) & (links.other_word >= 0)
        )
        plain = dict(zip(links.other_word[usable].tolist(), links.full_word[usable].tolist(), strict=True))
        alike: dict[int, list[int]] = {}
        for word in sorted({*plain, *plain.values()}):
            alike.setdefault(plain.get(word, word), []).append(word)
        owners, sizes = [], []
        words: list[int] = []
        for one in np.unique(self._owner[np.isin(self._word, [*plain, *plain.values()])]).tolist():
            own = self._word[self._offsets[one] : self._offsets[one + 1]].tolist()
            for respelt in islice(
                product(*(alike.get(plain.get(w, w), [w]) for w in own)), _MOST_RESPELLINGS
            ):
                owners.append(one)
                sizes.append(len(own))
                words += respelt
        owner, offsets = np.array(owners, int), offsets_of(np.array(sizes, int))
        found, term = self._indexed(np.array(words, np.int32), [(offsets[:-1], offsets[1:])], owner)
        best = best_of(owner[found], -term)
        first, own = term[best], self._ids[owner[found[best]]]
        first, own = first[first < own], own[first < own]
        for a, b, one in zip(self._names.base_forms(first), self._names.base_forms(own), own, strict=True):
            yield self._found(NameLink(a, b, False, SURE, True, Doubt.IMPLIED), LinkSource.RESPELT, one)

    def abbreviated(self, links: FoundLinks) -> Iterator[Found]:
        """Such as "LV dysfunction" and "left ventricular dysfunction", even if LV alone is ambiguous."""
        names = self._names
        usable = links.sure | np.isin(links.doubt, (Doubt.AMBIGUOUS, Doubt.UNEXPLAINED))
        usable &= (links.source == LinkSource.SHORT_FORM) & np.isin(links.other_word, self._word)
        links = links.take(np.flatnonzero(usable))
        longs = names.words.read(links.full.to_pylist(), as_list=False)
        at, reading = join(self._word, links.other_word[longs.phrase])
        owner, size = self._owner[at], len(self._word)
        spelt_out = size + longs.offsets[reading], size + longs.offsets[reading + 1]
        pieces = [(self._offsets[owner], at), spelt_out, (at + 1, self._offsets[owner + 1])]
        found, long = self._indexed(np.append(self._word, longs.words), pieces, owner)
        own, bases = self._ids[owner[found]], links.take(longs.phrase[reading[found]])
        full, other = names.base_forms(long), names.base_forms(own)
        documents = names.documents([*compress(full, ~bases.sure), *compress(other, ~bases.sure)])
        for a, b, term, sure, doubt in zip(full, other, own, bases.sure, bases.doubt.tolist(), strict=True):
            if sure or documents[a] & documents[b]:
                link = NameLink(
                    a, b, True, SURE, True, (Doubt(doubt) or Doubt.IMPLIED) if sure else Doubt.NONE
                )
                yield self._found(link, LinkSource.ABBREVIATED, term)

    def _found(self, link: NameLink, source: LinkSource, term: int) -> Found:
        return Found(link, source, int(self._names.terms.key[term]), rank=int(term))

    def _indexed(
        self, words: np.ndarray, pieces: list[tuple[np.ndarray, np.ndarray]], owner: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Which rows of the pieces, ranges of `words`, make a sound term when joined; and those terms."""
        start, end = (np.column_stack(side) for side in zip(*pieces, strict=True))
        offsets = offsets_of((end - start).sum(axis=1))
        keys = sequence_keys(words[spread(start.ravel(), end.ravel())[1]], offsets[:-1], offsets[1:])
        self._sought.append((keys, owner))
        term = self._names.terms.ids_of_keys(keys)
        found = np.flatnonzero(term >= 0)
        found = found[are_sound(self._names.terms, term[found])]
        return found, term[found]
