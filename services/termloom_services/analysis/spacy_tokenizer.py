"""The token layer from a spaCy language's tokenizer."""

import re
from collections.abc import Iterator, Sequence

from spacy.language import Language
from spacy.tokenizer import Tokenizer

from termloom_services.analysis.sentences import (
    COMMON_ABBREVIATIONS,
    SentenceRules,
    detach_final_stops,
    find_sentences,
)
from termloom_services.analysis.tokens import group_words
from termloom_services.analysis.words import find_words
from termloom_services.annotation import Tokens

_YEAR_AND_STOP = re.compile(r".*\d{3}\.")


class SpacyTokenizer:
    def __init__(self, nlp: Language) -> None:
        self._tokenizer = nlp.tokenizer
        self._exceptions = getattr(nlp.tokenizer, "rules", None) or {}
        self._by_rules = isinstance(nlp.tokenizer, Tokenizer)
        self._sentence_rules = SentenceRules(
            abbreviations=[word[:-1] for word in self._exceptions if word.endswith(".")],
            function_words=nlp.Defaults.stop_words,
        )

    def __call__(self, texts: Sequence[str]) -> Tokens:
        words = find_words(texts, self._segment)
        return group_words(texts, *detach_final_stops(words, find_sentences(words, self._sentence_rules)))

    def _segment(self, chunks: list[str]) -> Iterator[Sequence[str]]:
        for chunk in chunks:
            if len(chunk) == 1 or (self._by_rules and chunk.isalpha() and chunk not in self._exceptions):
                yield (chunk,)
            else:
                yield _place_full_stop([token.text for token in self._tokenizer(chunk)])


def _place_full_stop(pieces: list[str]) -> list[str]:
    """An abbreviation keeps it. A year does not, though languages that write ordinals so would have it."""
    if pieces[-1] == "." and len(pieces) > 1 and pieces[-2] in COMMON_ABBREVIATIONS:
        return [*pieces[:-2], pieces[-2] + "."]
    if _YEAR_AND_STOP.fullmatch(pieces[-1]):
        return [*pieces[:-1], pieces[-1][:-1], "."]
    return pieces
