"""Finds a set's members in a text. A member is {term, aliases, code, ...}."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from termloom_services.annotation import Text
from termloom_services.arrays.groups import pair_keys
from termloom_services.arrays.keys import mix, sequence_keys
from termloom_services.corpus.examples import describe_occurrences
from termloom_services.corpus.matching import Matches, Occurrences, find
from termloom_services.corpus.terms.index import TermIndex
from termloom_services.corpus.words import Words
from termloom_services.results.concordance import in_documents
from termloom_shared.plain import Json


def unmatched(words: Words, terms: TermIndex, phrases: Sequence[str]) -> list[str]:
    """The phrases that the text lacks."""
    outside = [phrases[number] for number in np.flatnonzero(terms.ids(words, phrases) < 0).tolist()]
    present = set(find(words, outside).phrase.tolist())
    return [phrase for number, phrase in enumerate(outside) if number not in present]


def phrases_of(members: Sequence[Json]) -> list[str]:
    return [phrase for member in members for phrase in (member["term"], *member["aliases"])]


def find_members(words: Words, members: Sequence[Json]) -> Occurrences:
    """Every occurrence of the members and their aliases, nested ones too. `phrase` is the member's number."""
    owner = np.repeat(np.arange(len(members)), [1 + len(member["aliases"]) for member in members])
    found = find(words, phrases_of(members))
    return replace(found, phrase=owner[found.phrase])


def with_usage(
    text: Text, words: Words, members: Sequence[Json], deleted: Collection[str] = ()
) -> list[Json]:
    """The members with `count` and `forms`, their other spellings in the text, commonest first."""
    found = in_documents(text, find_members(words, members), {}, deleted)
    # "West Germany" is one mention of a member that also has the name "Germany".
    bounds = [pair_keys(found.phrase, bound) for bound in (found.first_place, found.end_place)]
    _, places = np.unique(np.concatenate(bounds), return_inverse=True)
    found = found.take(Matches(np.arange(len(found)), *places.reshape(2, -1)).longest().phrase)
    counts = np.bincount(found.phrase, minlength=len(members)).tolist()
    start, end = found.characters(words)
    alike = mix(found.phrase, sequence_keys(text.tokens.form, found.start, found.end), end - start)
    _, samples, uses = np.unique(alike[: len(found)], return_index=True, return_counts=True)
    shown = found.take(samples[np.lexsort((samples, -uses))])
    forms: list[dict[str, None]] = [{} for _ in members]
    for number, mention in zip(shown.phrase, describe_occurrences(text, words, shown), strict=True):
        forms[number][" ".join(mention["text"].split())] = None
    return [
        one | {"forms": [form for form in seen if form not in (one["term"], *one["aliases"])], "count": count}
        for one, seen, count in zip(members, forms, counts, strict=True)
    ]
