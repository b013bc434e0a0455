"""What a term may mean: the names that the corpus has for it, in each of its senses."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from termloom_services.annotation import Text
from termloom_services.arrays.ranges import thinned
from termloom_services.corpus.abbreviations import Abbreviations
from termloom_services.corpus.matching import Matches, find
from termloom_services.corpus.short_forms import ShortForms
from termloom_services.corpus.terms.index import TermIndex
from termloom_services.corpus.words import Words
from termloom_services.results.concepts import Concepts
from termloom_shared.spelling import fold

_MOST_OCCURRENCES, _MOST_SENSES, _MOST_NAMES = 100, 8, 20


class Sense(NamedTuple):
    """Names for one thing. Short forms count for less: a vocabulary may mean something else by them."""

    names: tuple[str, ...]
    short_forms: tuple[str, ...] = ()


class NameSenses:
    def __init__(
        self, text: Text, words: Words, terms: TermIndex, concepts: Concepts, defined: Abbreviations
    ) -> None:
        self._terms = terms
        self._text, self._words, self._concepts, self._defined = text, words, concepts, defined

    @cached_property
    def short_forms(self) -> ShortForms:
        return ShortForms(self._text, self._words, defined=self._defined)

    def of(self, groups: Sequence[Sequence[str]]) -> Iterator[tuple[int, float, Sense]]:
        """Each sense after its group's number and its share. Only a group of short forms has several."""
        given = list(dict.fromkeys(name for group in groups for name in group))
        keys = dict(zip(given, self._concepts.keys(given), strict=True))
        linked = {name: [one.term for one in self._concepts.names_of(key)] for name, key in keys.items()}
        for name, term in zip(given, self._terms.ids(self._words, given).tolist(), strict=True):
            if term >= 0 and fold(usual := self._terms.term[term].as_py()) != fold(name):
                linked[name].append(usual)  # No stemmer takes "indices" to "index".
        names = list(dict.fromkeys([*given, *(other for others in linked.values() for other in others)]))
        suspects = list(filter(self.may_be_short, names))
        longs = long_forms(self._text, self._words, self.short_forms, suspects) if suspects else {}
        for number, group in enumerate(groups):
            short = tuple(name for name in group if name in longs)
            if len(short) < len(group):
                full = [one for name in group if name not in longs for one in (name, *linked[name])]
                full = [one for name in full if name not in longs for one in (name, self._spelled_out(name))]
                yield number, 1, Sense(tuple(dict.fromkeys(full))[:_MOST_NAMES], short)
                continue
            meanings = sum(map(longs.__getitem__, short), Counter[str]())
            people = [one for name in short if len(meanings) == 1 for one in linked[name] if one not in longs]
            for long, documents in meanings.most_common(_MOST_SENSES):
                yield (
                    number,
                    documents / meanings.total(),
                    Sense(tuple(dict.fromkeys([long, *people])), short),
                )

    def may_be_short(self, name: str) -> bool:
        """A quick test, which spares most requests the reading of all definitions."""
        return _letters(name) in self._short_letters

    @cached_property
    def _short_letters(self) -> set[str]:
        return set(map(_letters, self._usual))

    def _spelled_out(self, name: str) -> str:
        """With the short forms among its words replaced: "elevated ICP"."""
        words = name.replace("-", " ").split()
        is_changed = len(words) > 1 and not self._usual.keys().isdisjoint(words)
        return " ".join(self._usual.get(word, word) for word in words) if is_changed else name

    @cached_property
    def _usual(self) -> dict[str, str]:
        pairs = Counter(zip(self._defined.short.to_pylist(), self._defined.long.to_pylist(), strict=True))
        return dict(pair for pair, _ in reversed(pairs.most_common()))


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, fold(name))).rstrip("s")


def sampled(words: Words, names: Sequence[str]) -> Matches:
    found = find(words, names)
    return found.take(thinned(np.bincount(found.phrase), _MOST_OCCURRENCES))


def long_forms(
    text: Text, words: Words, short_forms: ShortForms, names: Sequence[str]
) -> dict[str, Counter[str]]:
    """For those that are short forms: what they stand for, and in how many documents."""
    found = sampled(words, names)
    sentences, written = text.tokens.sentence_of(found.start), [names[at] for at in found.phrase.tolist()]
    meanings, documents = short_forms.expand(written, sentences), text.tokens.document_of(sentences)
    longs: dict[str, Counter[str]] = defaultdict(Counter)
    for name, long, _ in sorted(
        {(written[at], one.long.lower(), documents[at]) for at, one in meanings.items()}
    ):
        longs[name][long] += 1
    return dict(longs)
