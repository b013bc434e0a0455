"""How a corpus writes and uses names, whether or not the term index has them."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from termloom_services.annotation import Text
from termloom_services.arrays.groups import best_of, commonest, positions_in
from termloom_services.arrays.keys import string_keys
from termloom_services.arrays.ranges import thinned
from termloom_services.arrays.strings import among, fold_all, positions, regex_mask, strings
from termloom_services.corpus.matching import find
from termloom_services.corpus.terms.index import TermIndex
from termloom_services.corpus.terms.listing import COMPLETE
from termloom_services.corpus.words import Words
from termloom_services.languages.language import get_language
from termloom_services.vectors.sparse import count_pairs

_WINDOW = 8  # Words on each side.
_SAMPLE = 200  # Occurrences of a name.
_USUAL_SHARE = 0.15  # Of a term's occurrences. A rarer spelling may be a slip.
_OWN_SHARE = 0.05  # Of a name's neighbours, those that it has for a reason.


class Names:
    """Questions about phrases of one corpus, answered for many at a time."""

    def __init__(self, text: Text, words: Words, terms: TermIndex) -> None:
        self.text, self.words, self.terms = text, words, terms
        self.language = get_language(text.language)
        self.function_words = frozenset().union(*self.language.function_words.values())

    def base_forms(self, ids: np.ndarray) -> list[str]:
        """Each term less its ending, if the corpus often has it so: not "number of blade"."""
        forms, tokens = self.terms.forms.take(ids), self.text.tokens
        spelt = pa.concat_arrays([self.terms.term.take(ids), forms.flatten()])
        owner = np.append(np.arange(len(ids)), forms.value_parent_indices())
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
        return spelt.take(chosen).to_pylist()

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
        tokens = self.text.tokens
        counts = np.bincount(tokens.form, minlength=len(tokens.forms) + 1)
        return counts[positions(spellings, tokens.forms)]

    def stand_alone(self, phrases: Sequence[str]) -> np.ndarray:
        """Which are terms that are no mere piece of a longer one."""
        return np.append(self.terms.completeness >= COMPLETE, False)[self.terms.ids(self.words, phrases)]

    def are_cut_short(self, phrases: Sequence[str]) -> np.ndarray:
        """Which recur, and always after the same word of content: "(Nations) unies contre la corruption"."""
        found, tokens = find(self.words, phrases), self.text.tokens
        earlier, size = self.words.stream[found.first_place - 1], len(phrases)
        is_usual = earlier == commonest(found.phrase, earlier, size)[found.phrase]
        spelt = pc.utf8_lower(tokens.forms.take(tokens.form[found.start - 1]))
        is_usual &= regex_mask(spelt, r"^\pL{3,}$") & ~among(spelt, self.function_words)
        count = np.bincount(found.phrase, minlength=size)
        return (count > 1) & (np.bincount(found.phrase, is_usual, size) == count)

    def documents(self, phrases: Sequence[str]) -> list[set[int]]:
        """Those that have each phrase."""
        found, tokens = find(self.words, phrases), self.text.tokens
        document = tokens.document_of(tokens.sentence_of(found.start))
        counts = count_pairs(found.phrase, document, (len(phrases), len(self.text.documents)))
        return [set(some.tolist()) for some in np.split(counts.indices, counts.indptr[1:-1])][: len(phrases)]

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

    def _neighbours(self, phrases: Sequence[str]) -> csr_array:
        found = find(self.words, phrases)
        found = found.take(thinned(np.bincount(found.phrase, minlength=len(phrases)), _SAMPLE))
        steps = np.arange(_WINDOW)
        places = np.hstack([found.first_place[:, None] - 1 - steps, found.end_place[:, None] + steps])
        neighbour = self.words.stream.take(places.ravel(), mode="clip")
        shape = len(phrases), len(self.words.offsets)
        return count_pairs(np.repeat(found.phrase, 2 * _WINDOW), neighbour, shape)
