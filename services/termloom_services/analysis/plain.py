"""The analyzer that needs no model."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from icu4py.breakers import WordBreaker
from spacy.language import Language
from spacy.util import get_lang_class

from termloom_services.analysis.analyzer import Wanted
from termloom_services.analysis.guessing import guess_tags
from termloom_services.analysis.layers import overlay
from termloom_services.analysis.spacy_tokenizer import SpacyTokenizer
from termloom_services.annotation import Layers, Tokens
from termloom_services.languages.language import get_language

_RULE_TOKENIZER = {"nlp": {"tokenizer": {"@tokenizers": "spacy.Tokenizer.v1"}}}


class PlainAnalyzer:
    """Tokenizes by rules, and tags by dictionary and spelling. It gives no parses or entities."""

    def __init__(self, language: str) -> None:
        self.language = language
        known, nlp = get_language(language), _spacy_language(language).from_config(_RULE_TOKENIZER)
        self._tokenizer = SpacyTokenizer(nlp, known, _by_dictionary if known.unspaced else None)

    def tokenize(self, texts: Sequence[str]) -> Tokens:
        return self._tokenizer(texts)

    def annotate(self, tokens: Tokens, wanted: Wanted = Wanted.ALL) -> Layers:
        tags = replace(guess_tags(self.language, tokens), covered=np.ones(len(tokens.opens_block), bool))
        return replace(overlay(tokens, []), tags=tags)


def _spacy_language(language: str) -> type[Language]:
    """The language's tokenizer rules, or those for any language."""
    try:
        return get_lang_class(language)
    except ImportError:
        return get_lang_class("xx")


def _by_dictionary(chunk: str) -> list[str]:
    return list(WordBreaker(chunk, "und"))
