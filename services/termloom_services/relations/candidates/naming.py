"""Says which member each argument is, so that a pair has one row for its spellings and abbreviations."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termloom_services.arrays.groups import looked_up
from termloom_services.arrays.keys import string_keys
from termloom_services.arrays.strings import encode, strings
from termloom_services.corpus.short_forms import ShortForms
from termloom_services.corpus.words import Words
from termloom_services.relations.candidates.arguments import Argument
from termloom_services.relations.candidates.excerpt import Excerpt
from termloom_services.relations.candidates.spans import ArgumentSpans
from termloom_shared.spelling import term_key


@dataclass(frozen=True)
class Named:
    """A value for each argument."""

    key: np.ndarray  # uint64: its member, with the same key in new text.
    name: pa.Array  # What the member is called.
    written: pa.Array  # The name that it would have if short forms stood for themselves.
    rejected: np.ndarray  # bool: by an open set.

    def take(self, rows: np.ndarray) -> "Named":
        return Named(self.key[rows], self.name.take(rows), self.written.take(rows), self.rejected[rows])


class Naming:
    """Names one side's arguments. `words` is the corpus's, also in new text."""

    def __init__(self, words: Words, short_forms: ShortForms, argument: Argument) -> None:
        self._words, self._short_forms, self._argument = words, short_forms, argument
        self._members = list(argument.phrases.values())
        self._member_keys = np.append(string_keys(self._members), np.uint64(0))
        self._phrase_keys = self._keys(list(argument.phrases))
        self._rejected_keys = self._keys(argument.open_set["rejected"] if argument.open_set else [])

    def of(self, excerpt: Excerpt, spans: ArgumentSpans, sentences: np.ndarray) -> Named:
        """`sentences` are the text's numbers for the excerpt's."""
        tokens = excerpt.text.tokens
        texts, origin = tokens.sentences.to_pylist(), tokens.start[excerpt.bounds[spans.sentence]]
        bounds = (spans.sentence, spans.first_character - origin, spans.end_character - origin)
        names = [
            texts[at][start:end] for at, start, end in zip(*(one.tolist() for one in bounds), strict=True)
        ]
        keys = self._keys(names)
        phrase = np.where(spans.phrase >= 0, spans.phrase, self._phrases(keys))
        written, rejected = self._names(phrase, names), np.isin(keys, self._rejected_keys)

        expansions = self._short_forms.expand(names, sentences[spans.sentence])
        long_keys = self._keys([one.long for one in expansions.values()])
        for (at, one), key, long in zip(expansions.items(), long_keys, self._phrases(long_keys), strict=True):
            if long >= 0 or one.ambiguous or not self._is_settled(phrase[at]):
                names[at], keys[at], phrase[at] = one.long, key, long
        return Named(
            np.where(phrase >= 0, self._member_keys[phrase], keys),
            self._names(phrase, names),
            written,
            rejected,
        )

    def beside(self, named: Named, partners: Named) -> Named:
        """Beside heparin, HIT is "thrombocytopenia", as its long form would be cut."""
        rows = np.flatnonzero(pc.not_equal(named.name, named.written))
        rows = rows[~np.isin(named.key[rows], self._member_keys)]
        pairs = zip(*(one.name.take(rows).to_pylist() for one in (named, partners)), strict=True)
        rests = [re.fullmatch(rf"(?i){re.escape(partner)}-\w+ (.+)", long) for long, partner in pairs]
        rows, names = rows[np.array(list(map(bool, rests)), bool)], [rest[1] for rest in rests if rest]
        own, keys = self._keys(names), named.key.copy()
        phrase, cut = self._phrases(own), np.isin(np.arange(len(keys)), rows)
        keys[rows] = np.where(phrase >= 0, self._member_keys[phrase], own)
        return replace(
            named, key=keys, name=pc.replace_with_mask(named.name, cut, self._names(phrase, names))
        )

    def _is_settled(self, phrase: int) -> bool:
        """People have said what it is called: by a closed list, or by merging."""
        return phrase >= 0 and (
            self._argument.is_closed or bool(self._argument.members[self._members[phrase]])
        )

    def _keys(self, names: list[str]) -> np.ndarray:
        distinct, number = encode(strings(names))
        keys = self._words.keys(distinct.to_pylist())
        keys[keys == 0] = string_keys(map(term_key, distinct.filter(keys == 0).to_pylist()))
        return keys[number]

    def _phrases(self, keys: np.ndarray) -> np.ndarray:
        return looked_up(keys, self._phrase_keys, np.arange(len(self._members)) + 1) - 1

    def _names(self, phrase: np.ndarray, otherwise: list[str]) -> pa.Array:
        chosen = zip(phrase.tolist(), otherwise, strict=True)
        return strings([self._members[number] if number >= 0 else name for number, name in chosen])
