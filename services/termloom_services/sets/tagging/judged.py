"""The single mentions that people have judged. Each is {document, start, end, text, accepted}."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from termloom_services.annotation import Text
from termloom_services.arrays.groups import positions_in
from termloom_services.corpus.examples import describe_occurrences
from termloom_services.corpus.matching import Occurrences
from termloom_services.corpus.words import Words
from termloom_services.results.members import find_members
from termloom_services.results.spans import find_spans
from termloom_services.results.tagged import Tagged
from termloom_shared.plain import Json


def locate(text: Text, words: Words, mentions: Sequence[Json]) -> Occurrences:
    """Those whose document still has their text there, in their order. `phrase` is the position."""
    found = find_spans(text, words, mentions)
    places = zip(found.phrase.tolist(), describe_occurrences(text, words, found), strict=True)
    same = [mentions[number]["text"].split() == place["text"].split() for number, place in places]
    return found.take(np.array(same, bool))


def as_judged(text: Text, words: Words, found: Tagged, open_set: Json) -> Tagged:
    """A tagger's mentions in its corpus, without the rejected ones, and with the accepted ones as certain."""
    if not (mentions := open_set["mentions"]):
        return found
    judged = locate(text, words, mentions)
    is_accepted = np.array([one["accepted"] for one in mentions])[judged.phrase]
    accepted = judged.take(is_accepted).longest()  # An undo may bring two back that overlap.
    # A member may also be known by its context alone, as an abbreviation is.
    members = _phrase_of(accepted, find_members(words, open_set["members"]))
    accepted = replace(accepted, phrase=np.where(members < 0, _phrase_of(accepted, found), members))
    overlaps = np.searchsorted(accepted.first_place, found.end_place) > np.searchsorted(
        accepted.end_place, found.first_place, side="right"
    )
    kept = found.take(~overlaps & ~np.isin(found.span_keys(), judged.span_keys()))
    both = Tagged.concatenated([kept, Tagged.certain(accepted)])
    return both.take(np.argsort(both.first_place))


def _phrase_of(spans: Occurrences, among: Occurrences) -> np.ndarray:
    """That of the occurrence with the same words, or -1."""
    keys, first = np.unique(among.span_keys(), return_index=True)
    return np.append(among.phrase[first], np.int32(-1))[positions_in(keys, spans.span_keys())]
