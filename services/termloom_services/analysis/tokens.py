"""Builds, joins and takes apart the token layer."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from termloom_services.annotation import Tokens
from termloom_services.arrays.groups import first_equal
from termloom_services.arrays.keys import column_keys, sequence_keys
from termloom_services.arrays.ranges import offsets_of, row_items
from termloom_services.arrays.strings import compact, encode, strings, take_chunked, unify

SOFT_HYPHEN = "\xad"

Span = tuple[str, int, int]  # A word, with its start and end in its document.


@dataclass(frozen=True)
class UngroupedTokens:
    """Tokens not yet grouped into sentences. Offsets count in the texts joined by line breaks."""

    forms: pa.Array
    form: np.ndarray
    start: np.ndarray
    end: np.ndarray
    opens_line: np.ndarray

    @property
    def glued(self) -> np.ndarray:
        """No space lies between a token and the one before."""
        return np.concatenate([[False], self.start[1:] <= self.end[:-1]])[: len(self.form)]


def plain_spelling(word: str) -> str:
    return word if word.isascii() else unicodedata.normalize("NFC", word.replace(SOFT_HYPHEN, "") or word)


def encode_forms(spellings: Sequence[str]) -> tuple[pa.Array, np.ndarray]:
    return encode(strings(list(map(plain_spelling, spellings))))


def words_at(
    texts: Sequence[str], documents: Sequence[Sequence[Sequence[Span]]]
) -> tuple[UngroupedTokens, np.ndarray]:
    """From each document's sentences: their words, and whether each opens a sentence."""
    spans: list[Span] = []
    opens_sentence, opens_line, origin = [], [], 0
    for text, sentences in zip(texts, documents, strict=True):
        previous_end = None
        for sentence in filter(None, sentences):
            opens_sentence.append(len(spans))
            if previous_end is None or len(f"<{text[previous_end : sentence[0][1]]}>".splitlines()) > 1:
                opens_line.append(len(spans))
            spans += [(word, origin + start, origin + end) for word, start, end in sentence]
            previous_end = sentence[-1][2]
        origin += len(text) + 1
    start, end = np.array([span[1:] for span in spans], np.int64).reshape(-1, 2).T
    numbers = np.arange(len(spans))
    words = UngroupedTokens(
        *encode_forms([span[0] for span in spans]), start, end, np.isin(numbers, opens_line)
    )
    return words, np.isin(numbers, opens_sentence)


def group_words(texts: Sequence[str], words: UngroupedTokens, opens_sentence: np.ndarray) -> Tokens:
    joined = "\n".join(texts)
    text_starts = offsets_of(np.array([len(text) + 1 for text in texts], int))
    first = np.flatnonzero(opens_sentence)
    sentence_starts = np.append(first, len(words.form))
    spans = zip(words.start[first].tolist(), words.end[sentence_starts[1:] - 1].tolist(), strict=True)
    origin = np.repeat(text_starts[:-1], np.diff(np.searchsorted(words.start, text_starts)))
    return Tokens(
        forms=words.forms,
        form=words.form.astype(np.int32),
        start=(words.start - origin).astype(np.int32),
        end=(words.end - origin).astype(np.int32),
        sentences=strings([joined[start:end] for start, end in spans]),
        sentence_starts=sentence_starts,
        document_starts=np.searchsorted(words.start[first], text_starts),
        opens_block=words.opens_line[first],
    )


def join_tokens(parts: Sequence[Tokens]) -> Tokens:
    forms, moves = unify([part.forms for part in parts])

    def joined(arrays: list[np.ndarray], kind: type) -> np.ndarray:
        return np.concatenate([np.empty(0, kind), *arrays])

    return Tokens(
        forms=forms,
        form=joined([move[part.form] for move, part in zip(moves, parts, strict=True)], np.int32),
        start=joined([part.start for part in parts], np.int32),
        end=joined([part.end for part in parts], np.int32),
        sentences=pa.concat_arrays([strings([]), *(part.sentences for part in parts)]),
        sentence_starts=offsets_of(joined([np.diff(part.sentence_starts) for part in parts], np.int64)),
        document_starts=offsets_of(joined([np.diff(part.document_starts) for part in parts], np.int64)),
        opens_block=joined([part.opens_block for part in parts], bool),
    )


def take_sentences(tokens: Tokens, sentences: np.ndarray, per_document: np.ndarray | None = None) -> Tokens:
    """Some sentences as a batch, in which each is a document unless `per_document` counts them otherwise."""
    items = row_items(tokens.sentence_starts, sentences)
    forms, form = compact(tokens.forms, tokens.form[items])
    return Tokens(
        forms=forms,
        form=form,
        start=tokens.start[items],
        end=tokens.end[items],
        sentences=take_chunked(tokens.sentences, sentences),
        sentence_starts=offsets_of(tokens.sentence_starts[sentences + 1] - tokens.sentence_starts[sentences]),
        document_starts=np.arange(len(sentences) + 1) if per_document is None else offsets_of(per_document),
        opens_block=tokens.opens_block[sentences],
    )


def take_documents(tokens: Tokens, documents: np.ndarray) -> Tokens:
    sentences = row_items(tokens.document_starts, documents)
    return take_sentences(tokens, sentences, np.diff(tokens.document_starts)[documents])


def first_copies(form: np.ndarray, sentence_starts: np.ndarray) -> np.ndarray:
    """For each sentence, the first one that has the same tokens."""
    return first_equal(sequence_keys(form, sentence_starts[:-1], sentence_starts[1:]))


def sentence_keys(tokens: Tokens) -> np.ndarray:
    """A hash that a sentence shares with its copies in any text."""
    form = column_keys(tokens.forms)[tokens.form]
    return sequence_keys(form, tokens.sentence_starts[:-1], tokens.sentence_starts[1:])


def space_follows(tokens: Tokens) -> np.ndarray:
    """As if each sentence were followed by another, which is how models saw most of theirs."""
    follows = np.ones(len(tokens.form), bool)
    follows[:-1] = tokens.start[1:] != tokens.end[:-1]
    follows[tokens.sentence_starts[1:] - 1] = True
    return follows
