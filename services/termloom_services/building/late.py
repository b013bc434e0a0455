"""The steps that find an increment's new terms in the segments that it leaves as they are."""

from dataclasses import dataclass

import numpy as np

from termloom_services.arrays.groups import pair_keys, positions_in
from termloom_services.arrays.records import join_rows, take_rows
from termloom_services.arrays.tallies import Partition, Tally
from termloom_services.building.drafts import Made, Work
from termloom_services.building.words import PROPOSALS
from termloom_services.corpus.matching import Matches
from termloom_services.corpus.segments import LATE_TERMS, SEGMENT_TERMS, SEGMENT_WORDS, TERM_TABLE, LateTerms
from termloom_services.corpus.terms.indexing import scanner_for
from termloom_services.corpus.terms.occurrences import TokenMarks, record_occurrences
from termloom_services.corpus.views import first_places, spliced
from termloom_services.pieces import Life, Piece


@dataclass(frozen=True)
class LateMatches:
    """Places count in the corpus."""

    keys: np.ndarray
    first_place: np.ndarray
    end_place: np.ndarray


_NONE = LateMatches(np.zeros(0, np.uint64), *np.zeros((2, 0), np.int32))

CANDIDATES = Piece("term candidates", Tally, life=Life.BUILD)  # As from `propose_terms`.
_FOUND = Piece("late matches", LateMatches, life=Life.BUILD)


def search_kept(work: Work, partition: Partition) -> Made:
    scanner, firsts, found = scanner_for(work.now.all(CANDIDATES)), first_places(work.now).tolist(), [_NONE]
    numbers = work.draft.kept[partition.number :: partition.of]
    for done, number in enumerate(numbers):
        work.progress(done, len(numbers))
        places = scanner.find(work.now.one(SEGMENT_WORDS, number))
        keys, first = scanner.keys[places.phrase], firsts[number]
        missing = positions_in(work.now.one(SEGMENT_TERMS, number).tally.keys, keys) < 0
        found.append(LateMatches(keys[missing], places.start[missing] + first, places.end[missing] + first))
    return {_FOUND: join_rows(found)}


def record_late(work: Work, _: Partition) -> Made:
    """All of them anew, since the segments may have moved."""
    earlier, segment = _earlier(work)
    stays = np.setdiff1d(np.arange(len(work.before)), work.draft.removed)
    shift = np.zeros(len(work.before), np.int32)
    shift[stays] = first_places(work.now)[work.draft.kept] - first_places(work.before)[stays]
    moved = LateMatches(
        earlier.keys, earlier.first_place + shift[segment], earlier.end_place + shift[segment]
    )
    is_term = work.before.one(TERM_TABLE).ids_of_keys(earlier.keys) >= 0
    late = join_rows(
        [take_rows(moved, np.flatnonzero(np.isin(segment, stays) & is_term)), *work.now.all(_FOUND)]
    )
    keys, phrase = np.unique(late.keys, return_inverse=True)
    places = Matches(phrase, late.first_place, late.end_place).take(
        np.argsort(pair_keys(phrase, late.first_place))
    )
    marks = TokenMarks(**spliced([one.marks for one in work.now.all(PROPOSALS)], *TokenMarks.__annotations__))
    found = record_occurrences(work.text, work.words, marks, keys, places)
    return {LATE_TERMS: LateTerms(**vars(found), **vars(late))}


def keys_lost_from_late(work: Work) -> np.ndarray:
    earlier, segment = _earlier(work)
    return earlier.keys[np.isin(segment, work.draft.removed)]


def _earlier(work: Work) -> tuple[LateMatches, np.ndarray]:
    """The previous model's, and the segment of each there."""
    late = work.before.maybe(LATE_TERMS)
    matches = LateMatches(late.keys, late.first_place, late.end_place) if late else _NONE
    return matches, np.searchsorted(first_places(work.before), matches.first_place, side="right") - 1
