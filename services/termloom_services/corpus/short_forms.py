"""Says which long form a short one stands for where it is used. Its document decides."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termloom_services.annotation import Text
from termloom_services.arrays.strings import among, fold_all, strings
from termloom_services.corpus.abbreviations import (
    AbbreviationPairs,
    Abbreviations,
    ambiguous_short_forms,
    locate_abbreviations,
    singular,
)
from termloom_services.corpus.matching import find
from termloom_services.corpus.words import Words
from termloom_shared.spelling import fold

_SHORTEST_UNDEFINED = 3  # Two letters mean too many things for one document to speak for the others.


class Meaning(NamedTuple):
    """What a short form means in one place."""

    long: str
    ambiguous: bool  # It means something else in other documents.


class ShortForms:
    """A text's short forms. For a new text or a segment, `elsewhere` holds the corpus's definitions."""

    def __init__(
        self,
        text: Text,
        words: Words,
        elsewhere: AbbreviationPairs | None = None,
        defined: Abbreviations | None = None,
    ) -> None:
        """`defined` are the text's own, if they are known."""
        self._tokens, self._words = text.tokens, words
        self.defined = locate_abbreviations(text) if defined is None else defined
        self._own: dict[tuple[int, str], list[tuple[int, str]]] = defaultdict(list)
        self._senses: dict[str, Counter[str]] = defaultdict(Counter)
        self._spellings: set[str] = set()
        self._note(self.defined)
        self._elsewhere, self._looked_up = elsewhere, set[str]()
        self._outlines = _outlines(elsewhere.short) if elsewhere else None
        self._own_long = {long for _, long in _pairs(self.defined)}
        self.borrowed: set[str] = set()  # The long forms that it has given and that only `elsewhere` defines.
        sentences = self.defined.sentence
        documents = text.tokens.document_of(sentences).tolist()
        for (short, long), document, sentence in zip(_pairs(self.defined), documents, sentences, strict=True):
            self._own[document, _key(short)].append((sentence, long))

    def expand(self, names: Sequence[str], sentences: np.ndarray) -> dict[int, Meaning]:
        """By position, for those names that are short forms in their sentences.

        The latest definition in the document holds, or else its first. Without one, it is the long form that
        the document writes out, or else the only one that there is.
        """
        keys = {name: _key(name) for name in set(names) if not (name.isalpha() and name.islower())}
        self._look_elsewhere(list(keys))
        keys = {name: key for name, key in keys.items() if key in self._senses}
        ambiguous = {key for key in keys.values() if _differ(list(self._senses[key]))}
        written_out = self._written_out([long for key in set(keys.values()) for long in self._senses[key]])
        found = {}
        for at, (name, document) in enumerate(zip(names, self._tokens.document_of(sentences), strict=True)):
            if not (key := keys.get(name)):
                continue
            if own := self._own.get((document, key)):
                earlier = [long for sentence, long in own if sentence <= sentences[at]]
                found[at] = Meaning(earlier[-1] if earlier else own[0][1], key in ambiguous)
                continue
            senses = [long for long, _ in self._senses[key].most_common()]
            known = singular(name) in self._spellings or not name.isalpha()
            present = [long for long in senses if (document, long) in written_out]
            possible = present or (senses if known and len(key) >= _SHORTEST_UNDEFINED else [])
            if possible and not (key in ambiguous and _differ(possible)):
                found[at] = Meaning(possible[0], key in ambiguous)
        self.borrowed |= {one.long for one in found.values()} - self._own_long
        return found

    def _note(self, defined: AbbreviationPairs) -> None:
        for short, long in _pairs(defined):
            self._senses[_key(short)][long] += 1
            self._spellings.add(singular(short))

    def _look_elsewhere(self, names: list[str]) -> None:
        """Only for these, as a large corpus defines too many to go through."""
        if self._elsewhere and (new := set(_outlines(strings(names)).to_pylist()) - self._looked_up):
            self._looked_up |= new
            wanted = among(self._outlines, new)
            self._note(
                AbbreviationPairs(self._elsewhere.short.filter(wanted), self._elsewhere.long.filter(wanted))
            )

    def _written_out(self, phrases: list[str]) -> set[tuple[int, str]]:
        found = find(self._words, phrases)
        documents = self._tokens.document_of(self._tokens.sentence_of(found.start))
        places = np.unique(np.column_stack([documents, found.phrase]), axis=0).tolist()
        return {(document, phrases[number]) for document, number in places}


def _pairs(defined: AbbreviationPairs) -> list[tuple[str, str]]:
    longs = (" ".join(long.split()) for long in defined.long.to_pylist())
    return list(zip(defined.short.to_pylist(), longs, strict=True))


def _key(short: str) -> str:
    """DOX is Dox, and U.S. is US, but Na+ is not NA."""
    return "".join(sign for sign in fold(singular(short)) if sign not in ".- ")


def _outlines(shorts: pa.Array) -> pa.Array:
    """The same for all that have the same `_key`."""
    return pc.utf8_rtrim(pc.replace_substring_regex(fold_all(shorts), "[-. ]", ""), "s")


def _differ(long_forms: list[str]) -> bool:
    return bool(ambiguous_short_forms(("", long) for long in long_forms))
