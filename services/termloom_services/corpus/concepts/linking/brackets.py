"""The definitions of short forms in brackets, with each long form as the corpus usually writes it."""

import re
from typing import NamedTuple

from termloom_services.corpus.abbreviations import locate_abbreviations, singular
from termloom_services.corpus.concepts.linking.names import Names

_LOCANTS = re.compile(r"(?<![\w-])(?:\d+'?,)*\d+'?-$")  # The "3,4-" of a chemical's name.
_WORD = re.compile(r"[^\W_]+")


class SpeltOut(NamedTuple):
    """One place where a short form is spelt out."""

    short: str
    long: str
    document: int
    fits: bool  # The short form's letters leave little room for chance.


def spelt_out(names: Names) -> list[SpeltOut]:
    tokens, found = names.text.tokens, locate_abbreviations(names.text)
    starts = found.long_start - tokens.start[tokens.sentence_starts[found.sentence]]
    longs = []
    for long, sentence, start in zip(
        found.long.to_pylist(), tokens.sentences.take(found.sentence).to_pylist(), starts, strict=True
    ):
        locants = _LOCANTS.search(sentence[max(0, start - 20) : start])
        longs.append((locants[0] if locants else "") + " ".join(long.split()).rstrip(","))
    function_words = frozenset().union(*names.language.function_words.values())
    columns = (
        found.short.to_pylist(),
        names.usual_spellings(longs),
        tokens.document_of(found.sentence).tolist(),
    )
    return [
        SpeltOut(short, long, document, _fits(short, long, function_words))
        for short, long, document in zip(*columns, strict=True)
    ]


def _fits(short: str, long: str, function_words: frozenset[str]) -> bool:
    """Each word of the long form that carries meaning lends its initial."""
    letters = iter(singular(short).lower())
    content = [
        word for word in _WORD.findall(long.lower()) if word not in function_words and word[1:].isalpha()
    ]
    return " " not in long or all(word[0] in letters for word in content)
