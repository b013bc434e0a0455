"""Some sentences' tokens, with the keys that patterns are made of."""

from collections.abc import Collection
from functools import cached_property
from itertools import chain

import numpy as np
import pyarrow.compute as pc

from termloom_services.annotation import Dep, Entity, Pos, Text, has_pos
from termloom_services.arrays.keys import mix, string_keys
from termloom_services.arrays.masks import after, before
from termloom_services.arrays.ranges import offsets_of, spread
from termloom_services.arrays.strings import among, regex_mask
from termloom_services.languages.language import get_language
from termloom_services.languages.stems import stems

NOUNS = (Pos.NOUN, Pos.PROPN)
_CONTENT = (*NOUNS, Pos.VERB, Pos.ADJ, Pos.ADV, Pos.X, Pos.UNKNOWN)
_NGRAM, _LONGEST = 5, 30  # Characters.


class Excerpt:
    """A batch of annotated sentences, with the masks and keys that features need: a value for each token."""

    def __init__(self, text: Text, verbs: list[str]) -> None:
        """`verbs` are the stems of words known to be verbs, for a text that has no tags to say so."""
        self._verbs = string_keys(verbs)
        self.text, self.language = text, get_language(text.language)
        self.bounds = text.tokens.sentence_starts
        self.sentence, self.position = spread(self.bounds[:-1], self.bounds[1:])
        self.parsed = text.parses.covered[self.sentence]
        self.parent, self.dep, self.pos = self.position + text.parses.head, text.parses.dep, text.tags.pos
        self.forms, self.form = text.tokens.forms, text.tokens.form
        self.lemmas, self.lemma = pc.utf8_lower(text.tags.lemmas), text.tags.lemma

    def __len__(self) -> int:
        return len(self.position)

    def is_word(self, words: Collection[str]) -> np.ndarray:
        return among(pc.utf8_lower(self.forms), words)[self.form] | among(self.lemmas, words)[self.lemma]

    def regex_mask(self, pattern: str) -> np.ndarray:
        return regex_mask(self.forms, pattern)[self.form]

    def ends_with(self, endings: Collection[str]) -> np.ndarray:
        return self.regex_mask(f".(?:{'|'.join(endings)})$") if endings else np.zeros(len(self), bool)

    def is_inflected(self, tokens: np.ndarray) -> np.ndarray:
        forms = pc.utf8_lower(self.forms.take(self.form[tokens]))
        return pc.not_equal(forms, self.lemmas.take(self.lemma[tokens])).to_numpy(zero_copy_only=False)

    def has_dep(self, *deps: Dep) -> np.ndarray:
        return np.isin(self.dep, deps)

    def child(self, which: np.ndarray) -> np.ndarray:
        """Each token's last dependent among `which`, or -1."""
        found = np.full(len(self), -1)
        tokens = np.flatnonzero(which & (self.parent != self.position))
        found[self.parent[tokens]] = tokens
        return found

    def shifted(self, values: np.ndarray, by: int) -> np.ndarray:
        """For each token, the value of the token `by` places on, or zero outside its sentence."""
        shift = after if by > 0 else before
        return shift(values, abs(by)) * (shift(self.sentence, abs(by)) == self.sentence)

    @cached_property
    def is_content(self) -> np.ndarray:
        likely_function_word = (self.pos == Pos.UNKNOWN) & self.regex_mask(r"^\p{Ll}{1,2}$")
        return has_pos(self.pos, *_CONTENT) & self.regex_mask(r"\pL") & ~likely_function_word

    @cached_property
    def lemma_key(self) -> np.ndarray:
        """Judged patterns are stored under these, so they cannot follow `fold`."""
        return string_keys(self.lemmas.to_pylist())[self.lemma]

    @cached_property
    def _stems(self) -> list[str]:
        return stems(self.lemmas.to_pylist(), self.text.language)

    @cached_property
    def stem(self) -> np.ndarray:
        """A verb's particle counts as part of it, as in "kauft ... auf" and "aufkaufen"."""
        stem = string_keys(self._stems)[self.lemma]
        particles = np.flatnonzero(self.dep == Dep.PRT)
        verbs = self.parent[particles]
        parts = (self.lemmas.take(self.lemma[tokens]).to_pylist() for tokens in (particles, verbs))
        joined = [verb if verb.startswith(prt) else prt + verb for prt, verb in zip(*parts, strict=True)]
        stem[verbs] = string_keys(stems(joined, self.text.language))
        return stem

    @cached_property
    def is_known_verb(self) -> np.ndarray:
        return np.isin(self.stem, self._verbs)

    @cached_property
    def stem_ending(self) -> np.ndarray:
        """What a compound noun shares with its last part; 0 for other words."""
        endings = string_keys(stem[-4:] for stem in self._stems)
        sizes = np.fromiter(map(len, self._stems), int)[self.lemma]
        return endings[self.lemma] * (has_pos(self.pos, *NOUNS) & ((sizes == 4) | (sizes >= 8)))

    @cached_property
    def word_class(self) -> np.ndarray:
        """Function words and punctuation as themselves, other words by their part of speech or case."""
        classes = np.where(self.pos == Pos.UNKNOWN, 100 + self.regex_mask(r"^\p{Lu}"), self.pos)
        return np.where(self.is_content | self.regex_mask(r"\d"), mix(classes), self.lemma_key)

    @cached_property
    def is_name(self) -> np.ndarray:
        named = has_pos(self.pos, Pos.PROPN, Pos.UNKNOWN) | (self.text.entities.kind != Entity.NONE)
        return named & self.regex_mask(r"\p{Lu}")

    @cached_property
    def shape(self) -> np.ndarray:
        """Such as "Xx" for "Berlin" and "Xd" for "A7"."""
        shapes = self.forms
        for pattern, mark in ((r"\p{Ll}+", "x"), (r"\p{Lu}+", "X"), (r"\d+", "d")):
            shapes = pc.replace_substring_regex(shapes, pattern, mark)
        return string_keys(shapes.to_pylist())[self.form]

    def ngrams(self, tokens: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The character n-grams of these tokens' lemmas: a position in `tokens` and a key for each."""
        used, lemma = np.unique(self.lemma[tokens], return_inverse=True)
        marked = [f"<{one[:_LONGEST]}>" for one in self.lemmas.take(used).to_pylist()]
        grams = [[one[at : at + _NGRAM] for at in range(max(len(one) - _NGRAM, 0) + 1)] for one in marked]
        bounds = offsets_of(np.fromiter(map(len, grams), int, len(grams)))
        owner, at = spread(bounds[lemma], bounds[lemma + 1])
        return owner, string_keys(chain.from_iterable(grams))[at]
