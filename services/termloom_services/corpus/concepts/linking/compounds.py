"""Links terms that are written as one word and as several: email and e-mail, MK801 and MK-801.

A hyphen in place of a space needs no link, since the matcher and a search engine read both alike.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex

from termloom_services.arrays.groups import first_equal, sorted_distinct
from termloom_services.arrays.keys import column_keys, key_of
from termloom_services.arrays.strings import encode, regex_mask
from termloom_services.corpus.concepts.linking.found import Found, LinkSource
from termloom_services.corpus.concepts.linking.names import Names, all_spellings
from termloom_services.corpus.concepts.linking.spellings import variant
from termloom_services.corpus.concepts.linking.triggers import Triggers, triggered
from termloom_services.corpus.concepts.links import Doubt, engine_words
from termloom_services.corpus.terms.index import TermTable

_NAME = r"^\pL[\pL\pN '’-]{3,}[\pL\pN]$"
_LONG = 9  # Letters. A shorter word may be spelt like two others by chance.
_CAMEL_CASE = regex.compile(r"\p{Ll}\p{Lu}|\p{Lu}{2}\p{Ll}{3}")
# A word's last letter, or a footnote's number, that has come apart or stuck: "dose D", "Chapter2".
# After a space, a hyphen is a sign: "value -1", "option -s".
_SLIP = regex.compile(r"(?:^| )\p{L}(?: |$)|\p{Ll}{4} \d| -")


def squashed_spellings(terms: TermTable, ids: np.ndarray) -> Triggers:
    """The terms by their spellings without spaces and hyphens."""
    spelt, owner = _names(terms, ids)
    return Triggers.of(column_keys(_squashed(spelt)), terms.key[owner])


def joined_spellings(names: Names, ids: np.ndarray, triggers: Sequence[Triggers]) -> Iterator[Found]:
    """Each of the terms with commoner ones, and with itself. `triggers` has all `squashed_spellings`."""
    cores = [(pair, _differing(*pair), both) for both, pair in _pairs(names.terms, ids, triggers).items()]
    cores = [one for one in cores if _is_plausible(*one[1], names.function_words)]
    unsure = [
        pair
        for pair, core, (first, own) in cores
        if first != own and core == pair and min(map(len, pair)) < _LONG
    ]
    fits = dict(zip(unsure, names.context_fit([a for a, _ in unsure], [b for _, b in unsure]), strict=True))
    for pair, core, (first, own) in cores:
        # "Trailing white space" says no more than "white space" does.
        gist = int(key_of(repr(sorted(map(engine_words, core)))))
        family = int(names.terms.key[own])
        yield Found(variant(*core, sure=fits.get(pair, 1) > 0), LinkSource.COMPOUND, family, gist, first)
        if core != pair and first != own:
            yield Found(
                variant(*pair, sure=True)._replace(doubt=Doubt.IMPLIED), LinkSource.COMPOUND, family, 0, first
            )


def _pairs(
    terms: TermTable, ids: np.ndarray, triggers: Sequence[Triggers]
) -> dict[tuple[int, int], tuple[str, str]]:
    """Two spellings, the commoner first, by the ids of their terms."""
    related = terms.ids_of_keys(triggered(triggers, squashed_spellings(terms, ids).keys))
    spelt, owner = _names(terms, sorted_distinct(related[related >= 0]))
    family = encode(_squashed(spelt))[1]
    spaced = encode(pc.replace_substring(pc.utf8_lower(spelt), "-", " "))[1]
    distinct = np.flatnonzero(first_equal(spaced) == np.arange(len(spaced)))
    rows = distinct[np.bincount(family[distinct])[family[distinct]] > 1]
    families: dict[int, dict[tuple[str, ...], tuple[str, int]]] = defaultdict(dict)
    for number, name, term in zip(
        family[rows].tolist(), spelt.take(rows).to_pylist(), owner[rows].tolist(), strict=True
    ):
        families[number].setdefault(engine_words(name), (name, term))
    shortest: dict[tuple[int, int], tuple[str, str]] = {}
    wanted = set(owner[rows][np.isin(owner[rows], ids)].tolist())
    for by_words in families.values():
        (usual, first), *rest = by_words.values()
        for name, term in rest:
            if term in wanted:
                pair = usual, name
                shortest[first, term] = min(
                    shortest.get((first, term), pair), pair, key=lambda both: len(both[0])
                )
    return shortest


def _names(terms: TermTable, ids: np.ndarray) -> tuple[pa.Array, np.ndarray]:
    """The spellings that may be compounds, in the order of `ids`, and their terms."""
    spelt, owner = all_spellings(terms, ids)
    order = np.argsort(owner, kind="stable")
    order = order[regex_mask(spelt, _NAME)[order]]
    return spelt.take(order), ids[owner[order]]


def _squashed(spelt: pa.Array) -> pa.Array:
    for sign in " '’-":  # Several times as fast as one pattern.
        spelt = pc.replace_substring(spelt, sign, "")
    return pc.utf8_lower(spelt)


def _differing(one: str, other: str) -> tuple[str, str]:
    """Without the words that both start or end with."""
    ours, theirs = one.split(), other.split()
    for end in (0, -1):
        while min(len(ours), len(theirs)) > 1 and engine_words(ours[end]) == engine_words(theirs[end]):
            ours.pop(end), theirs.pop(end)
    return " ".join(ours), " ".join(theirs)


def _is_plausible(one: str, other: str, function_words: frozenset[str]) -> bool:
    if re.findall(r"\d+", one) != re.findall(r"\d+", other) or _SLIP.search(one) or _SLIP.search(other):
        return False
    if re.search("['’]", one + other):  # Patients and patient's.
        return False
    # A program's HTTPError is one kind of "HTTP error", and "a part" is not "apart".
    is_identifier = bool(_CAMEL_CASE.search(one)) != bool(_CAMEL_CASE.search(other))
    same_case = one[0].isupper() == other[0].isupper()
    return same_case and not is_identifier and function_words.isdisjoint(f"{one} {other}".lower().split())
