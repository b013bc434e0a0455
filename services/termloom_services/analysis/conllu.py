"""Tokens and layers of documents that came annotated, as CoNLL-U."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from termloom_services.analysis.predictions import Prediction, Predictions
from termloom_services.analysis.tokens import Span, group_words, words_at
from termloom_services.annotation import Layers, Tokens

_COLUMNS = 10
_LONGEST_TREE = 10_000  # Heads are stored in 16 bits.


@dataclass(frozen=True)
class _Word:
    """One word's line of a CoNLL-U file."""

    fields: list[str]
    surface: str | None  # The token that it begins; None for the later words of a multi-word token.


def given_tokens(texts: Sequence[str], annotations: Sequence[str]) -> Tokens:
    documents = [list(_locate(text, annotation)) for text, annotation in zip(texts, annotations, strict=True)]
    return group_words(texts, *words_at(texts, documents))


def given_layers(tokens: Tokens, annotations: Sequence[str]) -> Layers:
    """A sentence whose parts of speech or tree the file leaves blank stays uncovered in that layer."""
    rows = [
        _prediction(word.fields, number, len(sentence))
        for annotation in annotations
        for sentence in _sentences(annotation)
        for number, word in enumerate(sentence, 1)
    ]
    return Predictions.of(rows).as_layers(tokens, has_entities=False)


def _sentences(annotation: str) -> Iterator[list[_Word]]:
    sentence: list[_Word] = []
    surface, inside_until = None, 0
    for line in [*annotation.split("\n"), ""]:
        fields = line.rstrip("\r").split("\t")
        fields += ["_"] * (_COLUMNS - len(fields))
        first, _, last = fields[0].partition("-")
        if not line.strip() and sentence:
            yield sentence
            sentence, surface, inside_until = [], None, 0
        elif first.isdecimal() and last.isdecimal():
            surface, inside_until = fields[1], int(last)
        elif first.isdecimal():
            sentence.append(_Word(fields, surface if int(first) <= inside_until else fields[1]))
            surface = None


def _locate(text: str, annotation: str) -> Iterator[list[Span]]:
    start = end = 0
    for sentence in _sentences(annotation):
        spans = []
        for word in sentence:
            if word.surface is not None:
                # A token that the text spells otherwise takes no room, so that the next ones are still found.
                found = text.find(word.surface, end, end + len(word.surface) + 100)
                start, end = (found, found + len(word.surface)) if found >= 0 else (end, end)
            spans.append((word.fields[1], start, end))
        yield spans


def _prediction(fields: list[str], number: int, length: int) -> Prediction:
    lemma, pos, tag, _, head, dep = ("" if field == "_" else field for field in fields[2:8])
    if not (head.isdecimal() and int(head) <= length <= _LONGEST_TREE):
        return Prediction(lemma, pos, tag)
    return Prediction(lemma, pos, tag, (int(head) or number) - number, dep or "dep")
