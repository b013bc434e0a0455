"""What can be said about spans of text, as hashed features. Each function is one view of the spans."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termloom_services.annotation import Dep, Entity, Text
from termloom_services.arrays.keys import mix, mixed, sequence_keys
from termloom_services.arrays.ranges import offsets_of, spread
from termloom_services.corpus.matching import Matches
from termloom_services.corpus.vocabulary import Vocabulary

# Steps from a span: negative ones go left from its first token, positive ones right from its last.
WINDOWS = ((-1,), (1,), (-2, -1), (1, 2), (-1, 1), (-2,), (2,))
TOPIC_STEPS = (*range(-8, 0), *range(1, 9))

_BEYOND = -1  # Stands for what lies outside the sentence.
_FIRST_IDEOGRAPH = 0x2E80
_SHAPE_MARKS = ((r"\p{Ll}+", "x"), (r"\p{Lu}{2,}", "XX"), (r"\p{Lu}x", "C"), (r"\pN+", "0"), (r"\p{Lo}", "o"))

Features = Iterator[tuple[np.ndarray, np.ndarray]]  # Batches of (phrase, uint64 feature).


class Spans:
    """Occurrences of some phrases, in the phrases' order, and the tokens around them."""

    def __init__(self, text: Text, vocabulary: Vocabulary, found: Matches, spellings: pa.Array) -> None:
        self.text, self.vocabulary, self.spellings = text, vocabulary, spellings
        self.phrase, self.start, self.end = found.phrase, found.start, found.end
        self.first = found.take(np.diff(found.phrase, prepend=-1) > 0)
        self.sentence = text.tokens.sentence_of(found.start)
        self._opening = text.tokens.sentence_starts[self.sentence]
        self._closing = text.tokens.sentence_starts[self.sentence + 1]

    def beside(self, step: int) -> tuple[np.ndarray, np.ndarray]:
        """The token so many steps from each span, and whether it is in the same sentence."""
        token = self.start + step if step < 0 else self.end + (step - 1)
        inside = token >= self._opening if step < 0 else token < self._closing
        return token * inside, inside

    def word(self, token: np.ndarray) -> np.ndarray:
        return self.vocabulary.word[self.text.tokens.form[token]]


def feature(kind: int, *values: np.ndarray) -> np.ndarray:
    return mix(kind, *values)


def neighbours(spans: Spans) -> Features:
    """The words right beside a span; one batch for each of WINDOWS."""
    words = {}
    for step in (-2, -1, 1, 2):
        token, inside = spans.beside(step)
        words[step] = np.where(inside, spans.word(token), _BEYOND)
    for number, window in enumerate(WINDOWS):
        yield spans.phrase, feature(number, *(words[step] for step in window))


def governors(spans: Spans) -> Features:
    """The word that a span, or the list that it is in, depends on, with the label or preposition."""
    head, dep = spans.text.parses.head, spans.text.parses.dep
    token = spans.end - 1
    for _ in range(3):
        parent = token + head[token]
        token = np.where((parent >= spans.start) & (parent < spans.end), parent, token)
    token = np.where(dep[token] == Dep.CONJ, token + head[token], token)
    attached = head[token] != 0
    token = token[attached]
    label = dep[token].astype(np.int32)
    for step in range(1, 6):
        marker = np.maximum(token - step, 0)
        marks = (dep[marker] == Dep.CASE) & (head[marker] == step)
        label[marks] = len(Dep) + spans.word(marker[marks])
    yield spans.phrase[attached], feature(0, spans.word(token + head[token]), label)


def topics(spans: Spans) -> Features:
    for step in TOPIC_STEPS:
        token, inside = spans.beside(step)
        form = spans.text.tokens.form[token]
        inside &= spans.vocabulary.topical[form]
        yield spans.phrase[inside], feature(0, spans.vocabulary.word[form[inside]])


def own_words(spans: Spans) -> Features:
    first = spans.first
    owner, token = spread(first.start, first.end)
    yield first.phrase[owner], feature(0, spans.word(token))
    yield first.phrase, feature(1, spans.word(first.start))
    yield first.phrase, feature(2, spans.word(first.end - 1))


def letters(spans: Spans) -> Features:
    characters, owner = _characters(pc.utf8_lower(spans.spellings))
    ideograph = characters >= _FIRST_IDEOGRAPH
    keys = np.zeros(len(characters), np.uint64)
    for length in range(1, 6):
        following = characters[length - 1 :]
        keys = mixed(keys[: len(following)], following)
        start = np.flatnonzero(owner[: 1 - length or None] == owner[length - 1 :])
        start = start[np.where(ideograph[start] | ideograph[start + length - 1], length <= 3, length >= 3)]
        yield owner[start], keys[start]


def entity_kinds(spans: Spans) -> Features:
    kind, begins = spans.text.entities.kind, spans.text.entities.begins
    last = kind[spans.end - 1]
    following, inside = spans.beside(1)
    ends = ~inside | begins[following] | (kind[following] == Entity.NONE)
    exact = begins[spans.start] & (kind[spans.start] == last) & ends
    covered = spans.text.entities.covered[spans.sentence]
    yield spans.phrase[covered], feature(0, last[covered])
    yield spans.phrase[covered], feature(1, last[covered], exact[covered])


def tags(spans: Spans) -> Features:
    pos = spans.text.tags.pos
    yield spans.phrase, sequence_keys(pos, spans.start, spans.end)
    yield spans.phrase, feature(1, pos[spans.start])
    yield spans.phrase, feature(2, pos[spans.end - 1])


def sides(spans: Spans) -> Features:
    """The kinds of token on either side, which show whether a span is complete."""
    text = spans.text
    for side, step in enumerate((-1, 1)):
        token, inside = spans.beside(step)
        shape = spans.vocabulary.shape[text.tokens.form[token]]
        yield spans.phrase, feature(side, text.tags.pos[token] * inside, shape * inside)


def shapes(spans: Spans) -> Features:
    shape = spans.spellings
    for pattern, mark in _SHAPE_MARKS:
        shape = pc.replace_substring_regex(shape, pattern, mark)
    characters, owner = _characters(shape)
    bounds = offsets_of(np.bincount(owner))
    phrase = np.arange(len(shape))
    yield phrase, sequence_keys(characters, bounds[:-1], bounds[1:])
    yield phrase, feature(1, characters[bounds[:-1] + 1])
    yield phrase, feature(2, characters[bounds[1:] - 2])


def _characters(spellings: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """The code points of the spellings, each between two spaces, and the spelling that each belongs to."""
    joined = "".join(f" {spelling} " for spelling in spellings.to_pylist())
    owner = np.repeat(np.arange(len(spellings), dtype=np.int32), pc.utf8_length(spellings).to_numpy() + 2)
    return np.frombuffer(joined.encode("utf-32-le"), np.int32), owner
