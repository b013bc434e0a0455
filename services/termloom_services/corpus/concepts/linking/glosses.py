"""Short forms that do not follow the letters of their word: "cisplatin (CDDP)", "everolimus (RAD001)".

Brackets hold examples and remarks too, so such a pair needs more evidence than one place gives.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import compress

import numpy as np
import pyarrow.compute as pc
import regex

from termloom_services.analysis.lemmas import are_common_words
from termloom_services.annotation import Tokens
from termloom_services.arrays.strings import take_chunked
from termloom_services.corpus.abbreviations import HAS_CAPITALS, singular
from termloom_services.corpus.concepts.linking.brackets import SpeltOut, is_quantity
from termloom_services.corpus.concepts.linking.names import Names

_GLOSS = regex.compile(r" \((\w[\w-]{1,7}|\p{Lu}{2,4} \d{3,6})[);,:]")
_WORD = regex.compile(r"(?r)(?<!\S)\w[^\s_/]{3,}\p{Ll}{4}$")
_HAS_CAPITALS = regex.compile(HAS_CAPITALS)
_CODE = regex.compile(r"\p{Lu}{2,4}-?\d{3,6}")  # A product's number.
_LONGEST_WORD = 80
_IN_USE = 2  # Occurrences. Authors introduce a short form in order to use it.
_TRIED = 50  # Places at which that use is looked for.


def glosses(tokens: Tokens, defined: list[SpeltOut]) -> Iterator[SpeltOut]:
    """The places that may be such, and are not among the `defined`."""
    known = {(one.short, one.document) for one in defined}
    for short, long, document in _bracketed(tokens):
        if (short, document) not in known and (_is_clipped(short, long) or _HAS_CAPITALS.match(short)):
            yield SpeltOut(short, long, document, True)


def confirmed(names: Names, found: list[SpeltOut]) -> list[SpeltOut]:
    """The `glosses` that the whole corpus bears out."""
    places: dict[tuple[str, str], set[int]] = defaultdict(set)
    for one in found:
        places[one.short, one.long].add(one.document)
    pairs = [
        pair for pair, some in places.items() if len(some) > 1 or _is_alike(*pair) or _CODE.fullmatch(pair[0])
    ]
    shorts = [short for short, _ in pairs]
    usable = np.bincount(names.places(shorts, _TRIED).phrase, minlength=len(shorts)) >= _IN_USE
    usable &= ~are_common_words(names.text.language, [short.lower() for short in shorts])
    pairs = list(compress(pairs, usable))
    documents = names.documents([name for pair in pairs for name in pair])
    return [
        SpeltOut(short, long, document, True)
        for short, long in pairs
        if _is_confirmed(short, long, len(places[short, long]), documents[short], documents[long])
        for document in sorted(places[short, long])
    ]


def _bracketed(tokens: Tokens) -> Iterator[tuple[str, str, int]]:
    numbers = np.flatnonzero(pc.match_substring(tokens.sentences, " ("))
    documents = tokens.document_of(numbers).tolist()
    for sentence, document in zip(
        take_chunked(tokens.sentences, numbers).to_pylist(), documents, strict=True
    ):
        for gloss in _GLOSS.finditer(sentence):
            if word := _WORD.search(sentence, max(0, gloss.start() - _LONGEST_WORD), gloss.start()):
                is_name = word[0].istitle() and word.start() > 0
                if not is_name and not is_quantity(gloss[1], word[0]):
                    yield gloss[1], word[0].lower() if word[0].istitle() else word[0], document


def _is_confirmed(short: str, long: str, places: int, ours: set[int], theirs: set[int]) -> bool:
    """`ours` are the short form's documents and `theirs` the word's."""
    shared = len(ours & theirs)
    if _is_alike(short, long):
        return 2 * shared >= len(ours)
    # A word for a class, as in "an antagonist (MK-801)", mostly does without the short form.
    if places > 1:
        return 6 * places >= len(ours) and 12 * shared >= len(theirs)
    return bool(_CODE.fullmatch(short)) and 2 * shared >= len(ours) and 4 * shared >= len(theirs)


def _is_alike(short: str, long: str) -> bool:
    return _is_clipped(short, long) or _is_shuffled(short, long.lower())


def _is_clipped(short: str, long: str) -> bool:
    return long.lower().startswith(short.lower()) and 3 <= len(short) <= len(long) - 4


def _is_shuffled(short: str, long: str) -> bool:
    """The word has most of the short form's signs, the first at the start of a part: DTIC, dacarbazine."""
    signs = singular(short).lower().replace("-", "")
    starts = regex.findall(r"\b\w", long)
    missing = sum(sign not in long for sign in signs)
    return 3 <= len(signs) <= len(long) / 2.5 and signs[0] in starts and 3 * missing <= len(signs)
