"""Short forms that do not follow the letters of their word: "cisplatin (CDDP)", "everolimus (RAD001)".

Brackets hold examples and remarks too, so such a pair needs more evidence than one place gives.
"""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pyarrow.compute as pc
import regex

from termloom_services.analysis.lemmas import are_common_words
from termloom_services.arrays.strings import take_chunked
from termloom_services.corpus.abbreviations import HAS_CAPITALS, singular
from termloom_services.corpus.concepts.linking.brackets import SpeltOut, is_quantity
from termloom_services.corpus.concepts.linking.names import Names
from termloom_services.corpus.matching import count_matches

_GLOSS = regex.compile(r" \((\w[\w-]{1,7}|\p{Lu}{2,4} \d{3,6})[);,:]")
_WORD = regex.compile(r"(?r)(?<!\S)\w[^\s_/]{3,}\p{Ll}{4}$")
_HAS_CAPITALS = regex.compile(HAS_CAPITALS)
_CODE = regex.compile(r"\p{Lu}{2,4}-?\d{3,6}")  # A product's number.
_LONGEST_WORD = 80
_IN_USE = 2  # Occurrences. Authors introduce a short form in order to use it.


def glossed(names: Names, defined: list[SpeltOut]) -> list[SpeltOut]:
    """Leaves out the places that are among the `defined`."""
    known = {(one.short, one.document) for one in defined}
    places: dict[tuple[str, str], set[int]] = defaultdict(set)
    for short, long, document in _bracketed(names):
        if (short, document) not in known:
            places[short, long].add(document)
    shorts, longs = ([pair[side] for pair in places] for side in (0, 1))
    usable = count_matches(names.words, shorts) >= _IN_USE
    usable &= ~are_common_words(names.text.language, [short.lower() for short in shorts])
    evidence = zip(places.items(), usable, names.documents(shorts), names.documents(longs), strict=True)
    return [
        SpeltOut(short, long, document, True)
        for ((short, long), some), is_usable, ours, theirs in evidence
        if is_usable and _is_confirmed(short, long, len(some), ours, theirs)
        for document in sorted(some)
    ]


def _bracketed(names: Names) -> Iterator[tuple[str, str, int]]:
    tokens = names.text.tokens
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
    is_clipped = long.lower().startswith(short.lower()) and 3 <= len(short) <= len(long) - 4
    if not (is_clipped or _HAS_CAPITALS.match(short)):
        return False
    if is_clipped or _is_shuffled(short, long.lower()):
        return 2 * shared >= len(ours)
    # A word for a class, as in "an antagonist (MK-801)", mostly does without the short form.
    if places > 1:
        return 6 * places >= len(ours) and 12 * shared >= len(theirs)
    return bool(_CODE.fullmatch(short)) and 2 * shared >= len(ours) and 4 * shared >= len(theirs)


def _is_shuffled(short: str, long: str) -> bool:
    """The word has most of the short form's signs, the first at the start of a part: DTIC, dacarbazine."""
    signs = singular(short).lower().replace("-", "")
    starts = regex.findall(r"\b\w", long)
    missing = sum(sign not in long for sign in signs)
    return 3 <= len(signs) <= len(long) / 2.5 and signs[0] in starts and 3 * missing <= len(signs)
