"""A set's members, prepared once so that a short text costs little however many they are."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from weakref import ref

import numpy as np

from termloom_services.analysis.lemmas import dictionary_lemmas
from termloom_services.annotation import Text
from termloom_services.arrays.groups import positions_in
from termloom_services.arrays.keys import string_keys
from termloom_services.arrays.strings import strings
from termloom_services.corpus.splitting import Gap, SplitTexts
from termloom_services.corpus.words import Words, fold_words, split_in
from termloom_services.results.members import phrases_of
from termloom_services.results.tagged import Tagged, member_keys
from termloom_shared.plain import Json

_FEW_MEMBERS = 200
_SAMPLED = 50  # Members that are always kept, since they tell the matcher whether the list is in capitals.
_STEM = 3  # Letters that the regular forms of a word have in common.


@dataclass(frozen=True)
class _WordForms:
    """Hashes of what words may be, a row a word: folded, as lemmas, and joined with the next one."""

    whole: np.ndarray
    stems: np.ndarray
    _latest: list[tuple[ref[Words], np.ndarray]] = field(default_factory=list)  # See `_words_in`.

    @staticmethod
    def of(language: str, split: SplitTexts, places: np.ndarray) -> "_WordForms":
        folded = fold_words(language, split.spellings)[0].to_pylist()
        lemmas = dictionary_lemmas(language, [*split.spellings.to_pylist(), *folded])
        lemmas = fold_words(language, strings(lemmas))[0].to_pylist()
        pairs = zip(split.spelling[places], split.spelling.take(places + 1, mode="clip"), strict=True)
        forms = [
            form
            for one, following in pairs
            for form in (folded[one], lemmas[one], lemmas[one + len(folded)], folded[one] + folded[following])
        ]
        whole, stems = string_keys(forms), string_keys(form[:_STEM] for form in forms)
        return _WordForms(whole.reshape(-1, 4), stems.reshape(-1, 4))

    def resemble(self, others: "_WordForms", like: Words | None) -> np.ndarray:
        alike = np.isin(self.stems, others.stems)
        if like:  # The corpus may know irregular forms.
            known = others._words_in(like)
            alike |= np.isin(self._words_in(like), known[known >= 0], kind="table")
        return alike.sum(axis=1) > 0

    def _words_in(self, like: Words) -> np.ndarray:
        """The corpus's word for each form, or -1. It is kept for the next text."""
        if not self._latest or self._latest[0][0]() is not like:
            found = positions_in(like.spellings, self.whole.ravel()).reshape(self.whole.shape)
            self._latest[:] = [(ref(like), np.where(found >= 0, like.base[found], -1))]
        return self._latest[0][1]


@lru_cache(maxsize=1)
def _forms_in(language: str, texts: tuple[str, ...]) -> _WordForms:
    """Every list asks for those of the same text."""
    split = split_in(language, texts)
    return _WordForms.of(language, split, np.arange(len(split.spelling)))


@dataclass(frozen=True)
class MemberShortlist:
    """Some of a set's members, with their numbers in it."""

    members: Sequence[Json]
    numbers: np.ndarray

    def renumbered(self, found: Tagged) -> Tagged:
        """Mentions of these members as those of the whole set."""
        return replace(found, phrase=np.append(self.numbers, -1)[found.phrase])


@dataclass(frozen=True)
class Gazetteer:
    """Each member is {term, aliases, code}."""

    members: Sequence[Json]
    _openings: dict[str, tuple[np.ndarray, _WordForms]] = field(default_factory=dict)  # By language.

    @cached_property
    def keys(self) -> frozenset[str]:
        return member_keys(self.members)

    def shortlist(self, text: Text, like: Words | None) -> MemberShortlist:
        """At least the members that the text has in some form, by their first and last words."""
        language, size = text.language, len(self.members)
        if size <= max(_FEW_MEMBERS, len(text.tokens.form)):
            return MemberShortlist(self.members, np.arange(size))
        if language not in self._openings:
            split = split_in(language, phrases_of(self.members))
            owner = np.repeat(np.arange(size), [1 + len(one["aliases"]) for one in self.members])
            spelt = np.flatnonzero(np.diff(split.firsts))
            first, last = split.firsts[spelt], split.firsts[spelt + 1] - 1
            last = np.where(split.gap[last] == Gap.HYPHEN, first, last)  # The text may have the two as one.
            self._openings[language] = owner[spelt], _WordForms.of(language, split, np.append(first, last))
        owner, openings = self._openings[language]
        written = _forms_in(language, (*text.tokens.sentences.to_pylist(), *text.tags.lemmas.to_pylist()))
        alike = openings.resemble(written, like).reshape(2, -1).all(axis=0)
        numbers = np.union1d(owner[alike], np.arange(0, size, size // _SAMPLED))
        return MemberShortlist([self.members[number] for number in numbers.tolist()], numbers)
