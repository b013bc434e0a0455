"""The token layer from a spaCy language's tokenizer."""

import re
from collections.abc import Sequence
from typing import Any

from spacy.language import Language as Pipeline
from spacy.tokenizer import Tokenizer
from spacy.vocab import Vocab

from termloom_services.analysis.sentences import detach_final_stops, find_sentences
from termloom_services.analysis.tokens import group_words
from termloom_services.analysis.words import Segmenter, find_words
from termloom_services.annotation import Tokens
from termloom_services.languages.language import Language

_WORD_AND_MARKS = re.compile(r'([(\["“]*)([^\W\d_]{3,})(\.?[,;:)\]"”]*)')
_NO_ABBREVIATION = re.compile(r".*(\d{3}|[^\w.])\.")


class SpacyTokenizer:
    """Turns texts into `Tokens`. `segment`, if given, takes the place of spaCy's way to cut words."""

    def __init__(self, nlp: Pipeline, language: Language, segment: Segmenter | None = None) -> None:
        self._segmenter = segment or self._segment
        self._by_rules = isinstance(nlp.tokenizer, Tokenizer)
        self._tokenizer: Any = _with_bare_vocabulary(nlp.tokenizer) if self._by_rules else nlp.tokenizer
        exceptions = getattr(nlp.tokenizer, "rules", {})
        self._language = language
        self._abbreviations = language.abbreviations | {
            word[:-1] for word in exceptions if word.endswith(".")
        }
        self._special = {*exceptions, *self._abbreviations}

    def __call__(self, texts: Sequence[str]) -> Tokens:
        with self._tokenizer.vocab.memory_zone():
            words = find_words(texts, self._segmenter)
        opens = find_sentences(words, self._language, self._abbreviations)
        return group_words(texts, *detach_final_stops(words, opens))

    def _segment(self, chunk: str) -> Sequence[str]:
        if len(chunk) == 1:
            return (chunk,)
        # The rules are slow, and nine chunks in ten are an ordinary word with a mark or two around it.
        if self._by_rules and chunk.isalpha() and chunk not in self._special:
            return (chunk,)
        if self._by_rules and (found := _WORD_AND_MARKS.fullmatch(chunk)) and found[2] not in self._special:
            return (*found[1], found[2], *found[3])
        return _place_full_stop([token.text for token in self._tokenizer(chunk)], self._language)


def _with_bare_vocabulary(tokenizer: Any) -> Tokenizer:
    """A language's own vocabulary works out twenty attributes for each new word."""
    return Tokenizer(
        Vocab(),
        tokenizer.rules,
        tokenizer.prefix_search,
        tokenizer.suffix_search,
        tokenizer.infix_finditer,
        tokenizer.token_match,
        tokenizer.url_match,
    )


def _place_full_stop(pieces: list[str], language: Language) -> list[str]:
    """An abbreviation keeps it. A year or a sign does not, whatever the language's rules say."""
    if pieces[-1] == "." and len(pieces) > 1 and pieces[-2] in language.abbreviations:
        return [*pieces[:-2], pieces[-2] + "."]
    if _NO_ABBREVIATION.fullmatch(pieces[-1]):
        return [*pieces[:-1], pieces[-1][:-1], "."]
    return pieces
