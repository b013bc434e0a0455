"""Finds sentences by their words, with no need for a parse."""

from collections.abc import Iterable

import numpy as np
import regex

from termloom_services.annotation import Text
from termloom_services.arrays.groups import join, pair_keys, ranks
from termloom_services.arrays.keys import string_keys
from termloom_services.corpus.matching import count_matches, find
from termloom_services.corpus.vocabulary import settle_lemmas
from termloom_services.corpus.words import Words
from termloom_services.languages.language import get_language
from termloom_services.languages.stems import stems
from termloom_services.relations.verbs import lemmas_of


def is_followed(phrase: str, followed: list[str], language: str) -> bool:
    return not set(followed).isdisjoint(stems(_phrase_words(phrase), language))


def _phrase_words(phrase: str) -> list[str]:
    return [word for word in regex.findall(r"\p{L}+", phrase) if word not in ("X", "Y")]


class SentenceSearch:
    """Finds a corpus's sentences by the stems or the pairs of terms in them."""

    def __init__(self, text: Text, words: Words) -> None:
        self._text, self._words = text, words
        # By spelling as well: a word's lemma may change when its sentence is parsed.
        self._lemmas = settle_lemmas(text, words.vocabulary)
        self._stems = string_keys(stems(self._lemmas.spellings.to_pylist(), text.language))

    def verb_stems(self, verbs: list[str]) -> set[str]:
        """With those of verbs that take a separable particle, as "kaufen" does in "aufkaufen"."""
        lemmas = [lemma for verb in verbs for lemma in lemmas_of(self._text, self._words, verb.split()[0])]
        particles = get_language(self._text.language).separable_prefixes
        bare = [lemma.removeprefix(particle) for lemma in lemmas for particle in particles]
        return set(stems([*lemmas, *bare], self._text.language))

    def key_stems(self, phrases: Iterable[str], most: int) -> dict[str, str]:
        """The stem of each phrase's rarest word, unless even that occurs more than `most` times."""
        found = {}
        for phrase in set(phrases):
            words = _phrase_words(phrase)
            counts = count_matches(self._words, words)
            if usable := [
                (count, word) for count, word in zip(counts, words, strict=True) if 0 < count <= most
            ]:
                lemma = lemmas_of(self._text, self._words, min(usable)[1])[-1]
                [found[phrase]] = stems([lemma], self._text.language)
        return found

    def sentences(self, wanted: set[str]) -> np.ndarray:
        followed = np.isin(self._stems, string_keys(wanted))
        by_lemma = followed[self._lemmas.of_token]
        by_form = followed[self._lemmas.of_form][self._text.tokens.form]
        return np.unique(self._text.tokens.sentence_of(np.flatnonzero(by_lemma | by_form)))

    def together(self, pairs: list[list[str]], most: int) -> np.ndarray:
        """For each pair, the sentences in which its two terms stand closest."""
        heads, tails = (find(self._words, [pair[side] for pair in pairs]) for side in (0, 1))
        head_keys, tail_keys = (
            pair_keys(m.phrase, self._text.tokens.sentence_of(m.start)) for m in (heads, tails)
        )
        head, tail = join(head_keys, tail_keys)
        keys = head_keys[head][
            np.lexsort((np.abs(heads.start[head] - tails.start[tail]), heads.phrase[head]))
        ]
        return keys[ranks(keys >> 32) < most].astype(np.int32)
