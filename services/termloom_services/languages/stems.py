"""Stems that a verb shares with the nouns made from it, whatever the corpus."""

import re
from collections.abc import Iterable

import Stemmer

from termloom_services.languages.language import Language, get_language

_SHORTEST_ROOT = 3
# What spelling adds or drops before an ending: "mak(e)", "stab(b)".
_SPELLING = re.compile(r"(?<=\w{3})e$|(?<=\w{2}(\w))\1$")


def stems(words: Iterable[str], language: str) -> list[str]:
    """ "sell", "seller" and "sale" get one stem; so do "übernehmen" and "Übernahme"."""
    data = get_language(language)
    roots = [_root(word.lower(), data) for word in words]
    try:
        roots = Stemmer.Stemmer(data.code, 0).stemWords(roots)
    except KeyError:  # Snowball lacks the language.
        return roots
    return [_SPELLING.sub("", _root(root, data)) for root in roots]


def _root(word: str, data: Language) -> str:
    if word in data.irregular_derivations:
        return data.irregular_derivations[word]
    for ending, replacement in data.derivations:
        if word.endswith(ending) and len(word) - len(ending) + len(replacement) >= _SHORTEST_ROOT:
            return word.removesuffix(ending) + replacement
    return word
