"""Links terms that are written as one word and as several: email and e-mail, MK801 and MK-801.

A hyphen in place of a space needs no link, since the matcher and a search engine read both alike.
"""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex

from termloom_services.arrays.strings import regex_mask
from termloom_services.corpus.concepts.linking.names import Names
from termloom_services.corpus.concepts.linking.spellings import families, variant
from termloom_services.corpus.concepts.links import Doubt, NameLink, engine_words

_NAME = r"^\pL[\pL\pN '’-]{3,}[\pL\pN]$"
_LONG = 9  # Letters. A shorter word may be spelt like two others by chance.
_CAMEL_CASE = regex.compile(r"\p{Ll}\p{Lu}|\p{Lu}{2}\p{Ll}{3}")
# A word's last letter, or a footnote's number, that has come apart or stuck: "dose D", "Chapter2".
# After a space, a hyphen is a sign: "value -1", "option -s".
_SLIP = regex.compile(r"(?:^| )\p{L}(?: |$)|\p{Ll}{4} \d| -")


def joined_spellings(names: Names) -> Iterator[NameLink]:
    pairs = dict(_pairs(names))
    cores = {pair: _differing(*pair) for pair in pairs}
    # "Trailing white space" says no more than "white space" does.
    distinct = {frozenset(map(engine_words, core)): core for core in reversed(cores.values())}
    full, other = ([core[side] for core in distinct.values()] for side in (0, 1))
    fits = dict(zip(distinct, names.context_fit(full, other), strict=True))
    seen = set()
    for pair, (a, b) in cores.items():
        key = frozenset(map(engine_words, (a, b)))
        if not _is_plausible(a, b, names.function_words):
            continue
        sure = pairs[pair] or (a, b) != pair or fits[key] > 0 or min(len(a), len(b)) >= _LONG
        if key not in seen:
            seen.add(key)
            yield variant(a, b, sure=sure)
        if (a, b) != pair and not pairs[pair]:
            yield variant(*pair, sure=True)._replace(doubt=Doubt.IMPLIED)


def _pairs(names: Names) -> Iterator[tuple[tuple[str, str], bool]]:
    """Two spellings, the commoner first, and whether the index has them as one term."""
    terms = names.terms
    spelt = pa.concat_arrays([terms.term, terms.forms.flatten()])
    owner = np.append(np.arange(len(terms)), terms.forms.value_parent_indices())
    order = np.argsort(owner, kind="stable")
    order = order[regex_mask(spelt, _NAME)[order]]
    spelt, owner = spelt.take(order), owner[order]
    shortest: dict[frozenset[int], tuple[str, str]] = {}
    for family in families(pc.replace_substring_regex(pc.utf8_lower(spelt), "[ '’-]", "")):
        by_words: dict[tuple[str, ...], int] = {}
        for one in family:
            by_words.setdefault(engine_words(spelt[one].as_py()), one)
        first, *rest = by_words.values()
        for one in rest:
            pair, ids = (spelt[first].as_py(), spelt[one].as_py()), frozenset(owner[[first, one]].tolist())
            shortest[ids] = min(shortest.get(ids, pair), pair, key=lambda both: len(both[0]))
    for ids, pair in sorted(shortest.items(), key=lambda item: min(item[0])):
        yield pair, len(ids) == 1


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
