"""The analyzer that needs no model."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from icu4py.breakers import WordBreaker
from spacy.language import Language
from spacy.util import get_lang_class

from termloom_services.analysis.guessing import guess_tags
from termloom_services.analysis.layers import overlay
from termloom_services.analysis.spacy_tokenizer import SpacyTokenizer
from termloom_services.annotation import Layers, Tokens

_RULE_TOKENIZER = {"nlp": {"tokenizer": {"@tokenizers": "spacy.Tokenizer.v1"}}}
_WITHOUT_SPACES = ("bo", "dz", "ja", "km", "lo", "my", "th", "zh")


class PlainAnalyzer:
    def __init__(self, language: str) -> None:
        self.language = language
        nlp = spacy_language(language).from_config(_RULE_TOKENIZER)
        self._tokenizer = SpacyTokenizer(nlp, _by_dictionary if language in _WITHOUT_SPACES else None)

    def tokenize(self, texts: Sequence[str]) -> Tokens:
        return self._tokenizer(texts)

    def annotate(self, tokens: Tokens) -> Layers:
        tags = replace(guess_tags(self.language, tokens), covered=np.ones(len(tokens.opens_block), bool))
        return replace(overlay(tokens, []), tags=tags)


def spacy_language(language: str) -> type[Language]:
    """The language's rules and stop words, or those for any language."""
    try:
        return get_lang_class(language)
    except ImportError:
        return get_lang_class("xx")


def _by_dictionary(chunk: str) -> list[str]:
    return list(WordBreaker(chunk, "und"))
