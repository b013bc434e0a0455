"""A stored thesaurus, and looking words up in it."""

from collections import Counter
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum, auto

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termloom_services.annotation import Pos
from termloom_services.arrays.groups import pair_keys, positions_in
from termloom_services.arrays.keys import string_keys
from termloom_services.arrays.ranges import spread
from termloom_services.arrays.strings import fold_all, strings
from termloom_services.corpus.concepts.links import Doubt
from termloom_services.corpus.terms.typos import nearest_spellings
from termloom_shared.plain import Json, digest
from termloom_shared.spelling import fold, term_key


class Link(IntEnum):
    """What a suggestion is to its headword."""

    SYNONYM = 0
    DERIVED = auto()  # The same notion as another part of speech: toxicity, toxic.
    VARIANT = auto()
    ABBREVIATION = auto()
    LONG_FORM = auto()
    ANTONYM = auto()
    BROADER = auto()
    NARROWER = auto()
    PART = auto()
    WHOLE = auto()
    SIBLING = auto()
    RELATED = auto()

    @property
    def type(self) -> str:
        """The coarser name that entries show."""
        return (
            "synonym" if self <= Link.LONG_FORM else "related" if self == Link.SIBLING else self.name.lower()
        )

    @property
    def inverse(self) -> "Link":
        pairs = [(Link.ABBREVIATION, Link.LONG_FORM), (Link.BROADER, Link.NARROWER), (Link.PART, Link.WHOLE)]
        return {a: b for pair in pairs for a, b in (pair, pair[::-1])}.get(self, self)

    def fields(self) -> Json:
        return {"type": self.type, "kind": None if self.name.lower() == self.type else self.name.lower()}


CLUE_UNIT = 1 / 127
_MOST_SPELLINGS = 100_000
_FIELDS = [link.fields() for link in Link]
_DOUBTS = {doubt: doubt.name.lower() if doubt else None for doubt in Doubt}
_POS_NAMES = [pos.name if pos else None for pos in Pos]


def entry_id(headword: str, pos: str | None) -> str:
    """The same in every run, and a valid XML id."""
    return "e" + digest(headword, pos)[:16]


@dataclass(frozen=True)
class Headwords:
    """Words, each with one part of speech, commonest first."""

    term: pa.Array
    forms: pa.Array  # A list of the other spellings and inflections.
    pos: np.ndarray  # uint8: Pos.
    count: np.ndarray  # int64: for ranking; 0 if unknown.
    matches: np.ndarray  # int64: the count that users see.
    keys: np.ndarray  # uint64, sorted: the hashes of all terms and forms.
    key_row: np.ndarray  # int32 a key.
    key_is_form: np.ndarray

    def __len__(self) -> int:
        return len(self.count)

    @staticmethod
    def of(
        term: pa.Array, forms: pa.Array, pos: np.ndarray, count: np.ndarray, matches: np.ndarray
    ) -> "Headwords":
        keys = _hashes([*term.to_pylist(), *forms.flatten().to_pylist()])
        rows = np.concatenate([np.arange(len(term)), forms.value_parent_indices()]).astype(np.int32)
        order = np.argsort(keys, kind="stable")
        return Headwords(term, forms, pos, count, matches, keys[order], rows[order], order >= len(term))

    def find(self, words: Sequence[str], *, all_forms: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """(position in `words`, row). Unless `all_forms`, a word counts as a form only if it is no term."""
        wanted = _hashes(words)
        first = np.searchsorted(self.keys, wanted)
        word, key = spread(first, np.searchsorted(self.keys, wanted, side="right"))
        kept = all_forms | (self.key_is_form[key] == self.key_is_form[first[word]])
        return word[kept], self.key_row[key[kept]]

    def holds(self, words: Sequence[str]) -> np.ndarray:
        """For each row, whether it is one of the words."""
        held = np.zeros(len(self), bool)
        held[self.find(words)[1]] = True
        return held

    def known_pairs(self, pairs: Sequence[tuple[str, str]]) -> set[int]:
        """The positions of those whose words are both here, in any form and casing."""
        first, second = (set(self.find([pair[side] for pair in pairs])[0].tolist()) for side in (0, 1))
        return first & second

    def base_forms(self, words: Sequence[str], any_case: Container[int] = ()) -> list[str]:
        """The headword of each word, or else the word itself.

        "aids" is a form of AIDS only if it is of no other word. The reverse holds only at the positions
        `any_case`; elsewhere an acronym is no form of an ordinary word.
        """
        position, rows = self.find(words, all_forms=True)
        headwords: list[list[str]] = [[] for _ in words]
        for number, term in zip(position.tolist(), self.term.take(rows).to_pylist(), strict=True):
            if number in any_case or _has_acronym(term) or not _has_acronym(words[number]):
                headwords[number].append(term)
        return [
            min(terms, key=lambda term: _has_acronym(term) != _has_acronym(word), default=word)
            for word, terms in zip(words, headwords, strict=True)
        ]

    def base_pairs(self, pairs: Sequence[tuple[str, str]], any_case: Container[int]) -> list[tuple[str, str]]:
        """Two forms of one word stay as they are."""
        sides = (self.base_forms([pair[side] for pair in pairs], any_case) for side in (0, 1))
        bases = zip(*sides, strict=True)
        return [pair if fold(a) == fold(b) else (a, b) for pair, (a, b) in zip(pairs, bases, strict=True)]

    def spelled_like(self, word: str) -> list[str]:
        """Among the commonest words, those that are the fewest typing errors away."""
        rows = nearest_spellings(fold_all(self.term[:_MOST_SPELLINGS]), word, 10)
        return list(dict.fromkeys(self.term.take(pa.array(rows, pa.int64())).to_pylist()))[:5]


@dataclass(frozen=True)
class Suggestions:
    """Ordered by `row`, and each row's best first."""

    row: np.ndarray  # int32: the headword.
    target: np.ndarray  # int32
    score: np.ndarray  # float32, 0 to 1.
    link: np.ndarray  # uint8: Link.
    sense: np.ndarray  # uint8: from 1, or 0 for what is no synonym.
    doubt: np.ndarray  # uint8: Doubt. What is no synonym is UNLIKELY as one.

    @staticmethod
    def guesses(row: np.ndarray, target: np.ndarray, score: np.ndarray, link: np.ndarray) -> "Suggestions":
        """None is sure, and the synonyms are of one sense."""
        return Suggestions(
            row.astype(np.int32),
            target.astype(np.int32),
            score.astype(np.float32),
            link.astype(np.uint8),
            (link <= Link.LONG_FORM).astype(np.uint8),
            np.full(len(row), Doubt.UNLIKELY, np.uint8),
        )

    @staticmethod
    def joined(*some: "Suggestions") -> "Suggestions":
        """In no order. Of two suggestions of one word, the earlier stays."""
        every = Suggestions(*map(np.concatenate, zip(*(vars(one).values() for one in some), strict=True)))
        return every.take(np.unique(pair_keys(every.row, every.target), return_index=True)[1])

    @property
    def sure(self) -> np.ndarray:
        """Safe enough for a search engine."""
        return self.doubt == Doubt.NONE

    def take(self, which: np.ndarray | slice) -> "Suggestions":
        return Suggestions(*(column[which] for column in vars(self).values()))


@dataclass(frozen=True)
class SynonymCandidates:
    """The guesses that judgements can move, listed or not. In order, and with the lower row first."""

    first: np.ndarray  # int32
    second: np.ndarray
    link: np.ndarray  # uint8: SYNONYM or DERIVED.
    odds: np.ndarray  # float32: log odds, before any judgement.
    clues: np.ndarray  # int8 a pair and clue, in units of CLUE_UNIT.

    @staticmethod
    def none() -> "SynonymCandidates":
        rows = np.zeros(0, np.int32)
        return SynonymCandidates(
            rows, rows, np.zeros(0, np.uint8), np.zeros(0, np.float32), np.zeros((0, 0), np.int8)
        )

    def take(self, which: np.ndarray) -> "SynonymCandidates":
        return SynonymCandidates(*(column[which] for column in vars(self).values()))

    def suggestions(self, chance: np.ndarray) -> Suggestions:
        return Suggestions.guesses(self.first, self.second, chance, self.link)

    def find(self, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        """The place of each pair, whichever word comes first, or -1."""
        wanted = pair_keys(np.minimum(rows, others), np.maximum(rows, others))
        return positions_in(pair_keys(self.first, self.second), wanted)


@dataclass(frozen=True)
class DefinedWords:
    """The words that the corpus defines, ordered by row."""

    row: np.ndarray  # int32
    text: pa.Array
    document: pa.Array  # Its id.

    @staticmethod
    def none() -> "DefinedWords":
        return DefinedWords(np.zeros(0, np.int32), strings([]), strings([]))

    def of(self, rows: np.ndarray) -> list[Json | None]:
        place = positions_in(self.row, rows)
        texts, documents = (
            column.take(pa.array(place, mask=place < 0)).to_pylist() for column in (self.text, self.document)
        )
        return [
            None if text is None else {"text": text, "document": document}
            for text, document in zip(texts, documents, strict=True)
        ]


@dataclass(frozen=True)
class ThesaurusTables:
    """A generated thesaurus, as it is stored: its words, and the suggestions for each."""

    language: str
    sources: list[str]  # The attribution of its word lists.
    stop_words: list[str]
    words: Headwords
    vectors: np.ndarray  # float32, a unit row a word: for the words and lists that `suggestions` lacks.
    listed: np.ndarray  # bool a word: it may be a headword or a suggestion.
    suggestions: Suggestions
    notes: Json  # The word lists' coverage, how many words were past the limit, the sample and the updates.
    candidates: SynonymCandidates = field(default_factory=SynonymCandidates.none)
    definitions: DefinedWords = field(default_factory=DefinedWords.none)
    max_suggestions: int = 10
    # uint8 a word: so many of its best guesses are listed, however unlikely.
    quota: np.ndarray = field(default_factory=lambda: np.zeros(0, np.uint8))
    # If its model grows: the full `training` that it rests on, and the `shards` that it has seen.
    origin: Json = field(default_factory=dict)

    def summary(self) -> Json:
        shown = self.suggestions.take(self.listed[self.suggestions.row])
        types: Counter[str] = Counter()
        for link, count in zip(Link, np.bincount(shown.link, minlength=len(Link)).tolist(), strict=True):
            types[link.type] += count
        return {
            "language": self.language,
            "words": len(self.words),
            "entries": len(self.headwords()),
            "suggestions": len(shown.row),
            "types": dict(types),
            "sure": int(shown.sure.sum()),
            **self.notes,
        }

    def headwords(self, prefix: str = "") -> np.ndarray:
        """The rows that have an entry."""
        shown = np.zeros(len(self.words), bool)
        shown[self.suggestions.row] = True
        rows = np.flatnonzero(shown & self.listed)
        if prefix:
            fits = pc.starts_with(self.words.term.take(rows), prefix.lstrip(), ignore_case=True)
            rows = rows[fits.to_numpy(zero_copy_only=False)]
        return rows

    def entries(self, rows: np.ndarray) -> Iterator[Json]:
        for first in range(0, len(rows), 2048):
            batch = rows[first : first + 2048].astype(np.int32)
            starts, ends = (np.searchsorted(self.suggestions.row, batch, side) for side in ("left", "right"))
            related = iter(self._described(self.suggestions.take(spread(starts, ends)[1])))
            terms, forms = (column.take(batch).to_pylist() for column in (self.words.term, self.words.forms))
            columns = batch, terms, forms, self.definitions.of(batch), ends - starts
            for row, term, others, definition, size in zip(*columns, strict=True):
                yield {
                    **blank_entry(term, _POS_NAMES[self.words.pos[row]]),
                    "forms": others,
                    "count": int(self.words.matches[row]),
                    "definition": definition,
                    "related": [next(related) for _ in range(size)],
                }

    def closest(self, row: int, allowed: np.ndarray, limit: int) -> list[Json]:
        """The allowed words of the same part of speech that are nearest by their vectors alone."""
        if pos := self.words.pos[row]:
            allowed = allowed & ((self.words.pos == pos) | (self.words.pos == Pos.UNKNOWN))
        rows = np.flatnonzero(allowed)
        span = rows[-1] + 1 if len(rows) else 0
        few = 4 * len(rows) < span
        scores = (
            self.vectors[rows] @ self.vectors[row] if few else (self.vectors[:span] @ self.vectors[row])[rows]
        )
        scores[rows == row] = 0
        best = np.argpartition(-scores, limit)[:limit] if len(rows) > limit else np.arange(len(rows))
        best = best[np.argsort(-scores[best])]
        best = best[scores[best] > 0]
        terms = self.words.term.take(rows[best]).to_pylist()
        return [
            suggestion(term, score, Link.RELATED) for term, score in zip(terms, scores[best], strict=True)
        ]

    def _described(self, some: Suggestions) -> list[Json]:
        columns = (column.tolist() for column in (some.score, some.link, some.sense, some.doubt))
        return list(map(suggestion, self.words.term.take(some.target).to_pylist(), *columns))


def blank_entry(headword: str, pos: str | None) -> Json:
    return {
        "id": entry_id(headword, pos),
        "headword": headword,
        "forms": [],
        "pos": pos,
        "count": 0,
        "definition": None,
        "related": [],
    }


def suggestion(term: str, score: float, link: int, sense: int = 0, doubt: Doubt = Doubt.UNLIKELY) -> Json:
    return {
        "term": term,
        "score": round(float(score), 3),
        **_FIELDS[link],
        "sense": sense or None,
        "sure": doubt == Doubt.NONE,
        "doubt": _DOUBTS[doubt] if link <= Link.LONG_FORM else None,
        "accepted": False,
    }


def _has_acronym(term: str) -> bool:
    return (key := term_key(term)) != key.casefold()


def _hashes(words: Sequence[str]) -> np.ndarray:
    return string_keys(map(fold, words))
