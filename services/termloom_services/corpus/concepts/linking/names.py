"""How a corpus writes and uses names, whether or not the term index has them."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from termloom_services.annotation import Text
from termloom_services.arrays.groups import best_of, commonest, pair_keys, positions_in
from termloom_services.arrays.keys import string_keys
from termloom_services.arrays.postings import Postings
from termloom_services.arrays.ranges import offsets_of, thinned
from termloom_services.arrays.strings import among, fold_all, positions, regex_mask, strings
from termloom_services.corpus.matching import Matches, find_readings
from termloom_services.corpus.terms.index import TermIndex, TermRows
from termloom_services.corpus.terms.listing import COMPLETE
from termloom_services.corpus.words import Words
from termloom_services.languages.language import Language, get_language
from termloom_services.vectors.sparse import count_pairs

_WINDOW = 8  # Words on each side.
_SAMPLE = 200  # Occurrences of a name.
_MOST_TRIALS = 1_000  # Places at which a phrase is looked for.
_MOST_USES = 20_000  # Occurrences of a name whose documents are told.
_USUAL_SHARE = 0.15  # Of a term's occurrences. A rarer spelling may be a slip.
_OWN_SHARE = 0.05  # Of a name's neighbours, those that it has for a reason.


def function_words_of(language: Language) -> frozenset[str]:
    return frozenset().union(*language.function_words.values())


def all_spellings(terms: TermRows, ids: np.ndarray) -> tuple[pa.Array, np.ndarray]:
    """First each term's commonest, then the others; and each one's position in `ids`."""
    forms = terms.forms.take(ids)
    spelt = pa.concat_arrays([terms.term.take(ids), forms.flatten()])
    return spelt, np.append(np.arange(len(ids)), forms.value_parent_indices())


class Names:
    """Questions about phrases of one corpus, answered for many at a time. Common ones are sampled."""

    def __init__(self, text: Text, words: Words, terms: TermIndex) -> None:
        self.text, self.words, self.terms = text, words, terms
        self.language = get_language(text.language)
        self.function_words = function_words_of(self.language)

    def base_forms(self, ids: np.ndarray) -> list[str]:
        """Each term less its ending, if the corpus often has it so: not "number of blade"."""
        ids, asked = np.unique(ids, return_inverse=True)
        (spelt, owner), tokens = all_spellings(self.terms, ids), self.text.tokens
        capitals, length = (
            pc.count_substring_regex(spelt, r"\p{Lu}").to_numpy(),
            pc.utf8_length(spelt).to_numpy(),
        )
        usable = (capitals <= capitals[owner]) & (length <= length[owner])  # Not as in a title.
        chosen = best_of(owner, (usable & self.are_uninflected(spelt.to_pylist())).astype(np.int8))
        rows = np.flatnonzero(chosen >= len(ids))
        found = self.terms.occurrences(ids[rows], _SAMPLE)
        written = pc.utf8_lower(spelt.take(chosen[rows[found.phrase]])).to_pylist()
        last = pc.utf8_lower(tokens.forms.take(tokens.form[found.end - 1])).to_pylist()
        uses = np.bincount(found.phrase, list(map(str.endswith, written, last)), len(rows))
        rare = rows[uses < _USUAL_SHARE * np.bincount(found.phrase, minlength=len(rows))]
        chosen[rare] = rare
        return spelt.take(chosen[asked]).to_pylist()

    def are_uninflected(self, phrases: Sequence[str]) -> np.ndarray:
        folded = fold_all(strings(phrases), dotless_i=self.language.dotless_i)
        last = pc.replace_substring_regex(folded, r"^.*[ '-]", "")
        spelling = positions_in(self.words.spellings, string_keys(last.to_pylist()))
        return (spelling >= 0) & (self.words.base[spelling] == self.words.own[spelling])

    def usual_spellings(self, phrases: Sequence[str]) -> list[str]:
        """The base form of each phrase that is a term, and the others as they are."""
        ids = self.terms.ids(self.words, phrases)
        indexed = iter(self.base_forms(ids[ids >= 0]))
        return [next(indexed) if term >= 0 else phrase for phrase, term in zip(phrases, ids, strict=True)]

    def token_counts(self, spellings: list[str]) -> np.ndarray:
        """How often each is a token, in just that case."""
        distinct = strings(sorted(set(spellings)))
        asked = positions(self.text.tokens.forms, distinct)  # Hashing all forms would take longer.
        counts = np.bincount(asked[asked >= 0], self.words.vocabulary.uses[asked >= 0], len(distinct))
        return counts.astype(int)[positions(spellings, distinct)]

    def stand_alone(self, phrases: Sequence[str]) -> np.ndarray:
        """Which are terms that are no mere piece of a longer one."""
        ids = self.terms.ids(self.words, phrases)
        alone = ids >= 0
        alone[alone] = self.terms.completeness[ids[alone]] >= COMPLETE
        return alone

    def are_cut_short(self, phrases: Sequence[str]) -> np.ndarray:
        """Which recur, and always after the same word of content: "(Nations) unies contre la corruption"."""
        found, tokens = self.places(phrases, _MOST_TRIALS), self.text.tokens
        earlier, size = self.words.stream[found.start - 1], len(phrases)
        is_usual = earlier == commonest(found.phrase, earlier, size)[found.phrase]
        spelt = pc.utf8_lower(tokens.forms.take(tokens.form[self.words.token[found.start] - 1]))
        is_usual &= regex_mask(spelt, r"^\pL{3,}$") & ~among(spelt, self.function_words)
        count = np.bincount(found.phrase, minlength=size)
        return (count > 1) & (np.bincount(found.phrase, is_usual, size) == count)

    def places(self, phrases: Sequence[str], most: int) -> Matches:
        """Spans of places, by phrase and position. A common phrase has about the `most` of its own."""
        readings = self.words.read(phrases, as_list=False)
        several = np.diff(readings.offsets) > 1
        rarest = np.full(len(several), np.iinfo(np.int64).max)
        owner = np.repeat(np.arange(len(several)), np.diff(readings.offsets))
        np.minimum.at(rarest, owner, self.words.counts(readings.words))
        # Looking for a phrase of common words costs far more than it has matches, unless it is indexed.
        term = np.where(several & (rarest > _MOST_TRIALS), self.terms.ids_of_keys(readings.keys()), -1)
        indexed = np.flatnonzero(term >= 0)
        known = self.terms.occurrences(term[indexed], most)
        start = self.words.places_of(known.start)
        found = Matches.joined(
            [
                Matches(
                    readings.phrase[indexed[known.phrase]],
                    start,
                    start + self.terms.length[term[indexed]][known.phrase],
                ),
                *find_readings(self.words, readings.take(np.flatnonzero(several & (term < 0))), _MOST_TRIALS),
                *find_readings(self.words, readings.take(np.flatnonzero(~several)), most),
            ]
        )
        return found.take(np.argsort(pair_keys(found.phrase, found.start), kind="stable"))

    def documents(self, phrases: Sequence[str], most: int = _MOST_USES) -> dict[str, set[int]]:
        """Those that have each phrase."""
        distinct = sorted(set(phrases))
        found = self.places(distinct, most)
        document = np.searchsorted(self._first_places, found.start, side="right") - 1
        pairs = Postings.bounds(pair_keys(found.phrase, document))[0]
        bounds = offsets_of(np.bincount(pairs >> 32, minlength=len(distinct))).tolist()
        listed = pairs.astype(np.int32).tolist()
        return {name: set(listed[a:b]) for name, (a, b) in zip(distinct, pairwise(bounds), strict=True)}

    def usual_pos(self, phrases: Sequence[str]) -> np.ndarray:
        found = self.places(phrases, _SAMPLE)
        return commonest(found.phrase, self.text.tags.pos[self.words.token[found.start]], len(phrases))

    def word_ids(self, phrases: Sequence[str]) -> np.ndarray:
        """The word that each phrase is, or -1 if it is several."""
        read = self.words.read(phrases, as_list=False)
        single = np.diff(read.offsets) == 1
        return read.likeliest(np.where(single, np.append(read.words, -1)[read.offsets[:-1]], -1))

    def context_fit(self, common: Sequence[str], rare: Sequence[str]) -> np.ndarray:
        """How much better than the corpus each common name's neighbours predict the rare one's.

        It is a mean log likelihood ratio, so above 0 they keep the same company.
        """
        model, seen = self._neighbours(common), self._neighbours(rare)
        shared = model.multiply(seen.sign()).tocoo()
        lift = (
            shared.data
            / model.sum(axis=1)[shared.row]
            * len(self.words.stream)
            / self.words.counts(shared.col)
        )
        gain = np.log1p(_OWN_SHARE / (1 - _OWN_SHARE) * lift)
        total = np.bincount(shared.row, gain, len(rare)) / np.diff(seen.indptr).clip(1)
        return total + np.log(1 - _OWN_SHARE)

    @cached_property
    def _first_places(self) -> np.ndarray:
        """Of each document."""
        tokens = self.text.tokens
        return self.words.places_of(tokens.sentence_starts[np.asarray(tokens.document_starts)])

    def _neighbours(self, phrases: Sequence[str]) -> csr_array:
        found = self.places(phrases, _MOST_TRIALS)
        found = found.take(thinned(np.bincount(found.phrase, minlength=len(phrases)), _SAMPLE))
        steps = np.arange(_WINDOW)
        places = np.hstack([found.start[:, None] - 1 - steps, found.end[:, None] + steps])
        neighbour = self.words.stream.take(places.ravel(), mode="clip")
        shape = len(phrases), len(self.words.offsets)
        return count_pairs(np.repeat(found.phrase, 2 * _WINDOW), neighbour, shape)
