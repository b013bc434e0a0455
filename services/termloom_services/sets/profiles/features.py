"""What can be said about spans of text, as hashed features. Each function is one view of the spans."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termloom_services.annotation import Entity, Text
from termloom_services.arrays.keys import mix, mixed, sequence_keys
from termloom_services.arrays.ranges import offsets_of, spread
from termloom_services.corpus.contexts import Contexts
from termloom_services.corpus.matching import Matches
from termloom_services.corpus.vocabulary import Vocabulary

TOPIC_STEPS = (*range(-8, 0), *range(1, 9))

_FIRST_IDEOGRAPH = 0x2E80
_SHAPE_MARKS = ((r"\p{Ll}+", "x"), (r"\p{Lu}{2,}", "XX"), (r"\p{Lu}x", "C"), (r"\pN+", "0"), (r"\p{Lo}", "o"))

Features = Iterator[tuple[np.ndarray, np.ndarray]]  # Batches of (phrase, uint64 feature).


class Spans(Contexts):
    """Occurrences of some phrases, in the phrases' order, with the phrases' spellings."""

    def __init__(self, text: Text, vocabulary: Vocabulary, found: Matches, spellings: pa.Array) -> None:
        super().__init__(text, lambda token: vocabulary.key[text.tokens.form[token]], found)
        self.vocabulary, self.spellings = vocabulary, spellings
        self.first = found.take(np.diff(found.phrase, prepend=-1) > 0)


def neighbours(spans: Spans) -> Features:
    for context in spans.windows():
        yield spans.phrase, context


def governors(spans: Spans) -> Features:
    yield spans.governors()


def topics(spans: Spans) -> Features:
    for step in TOPIC_STEPS:
        token, inside = spans.beside(step)
        form = spans.text.tokens.form[token]
        inside &= spans.vocabulary.topical[form]
        yield spans.phrase[inside], mix(0, spans.vocabulary.key[form[inside]])


def own_words(spans: Spans) -> Features:
    first = spans.first
    owner, token = spread(first.start, first.end)
    yield first.phrase[owner], mix(0, spans.word(token))
    yield first.phrase, mix(1, spans.word(first.start))
    yield first.phrase, mix(2, spans.word(first.end - 1))


def letters(spans: Spans) -> Features:
    return letter_grams(pc.utf8_lower(spans.spellings))


def letter_grams(spellings: pa.Array) -> Features:
    characters, owner = _characters(spellings)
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
    yield spans.phrase[covered], mix(0, last[covered])
    yield spans.phrase[covered], mix(1, last[covered], exact[covered])


def tags(spans: Spans) -> Features:
    pos = spans.text.tags.pos
    yield spans.phrase, sequence_keys(pos, spans.start, spans.end)
    yield spans.phrase, mix(1, pos[spans.start])
    yield spans.phrase, mix(2, pos[spans.end - 1])


def sides(spans: Spans) -> Features:
    """The kinds of token on either side, which show whether a span is complete."""
    text = spans.text
    for side, step in enumerate((-1, 1)):
        token, inside = spans.beside(step)
        shape = spans.vocabulary.shape[text.tokens.form[token]]
        yield spans.phrase, mix(side, text.tags.pos[token] * inside, shape * inside)


def shapes(spans: Spans) -> Features:
    shape = spans.spellings
    for pattern, mark in _SHAPE_MARKS:
        shape = pc.replace_substring_regex(shape, pattern, mark)
    characters, owner = _characters(shape)
    bounds = offsets_of(np.bincount(owner))
    phrase = np.arange(len(shape))
    yield phrase, sequence_keys(characters, bounds[:-1], bounds[1:])
    yield phrase, mix(1, characters[bounds[:-1] + 1])
    yield phrase, mix(2, characters[bounds[1:] - 2])


def _characters(spellings: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """The code points of the spellings, each between two spaces, and the spelling that each belongs to."""
    joined = "".join(f" {spelling} " for spelling in spellings.to_pylist())
    owner = np.repeat(np.arange(len(spellings), dtype=np.int32), pc.utf8_length(spellings).to_numpy() + 2)
    return np.frombuffer(joined.encode("utf-32-le"), np.int32), owner
