"""Which synonyms an entry lists, in which order, and what judgements on pairs teach about the others."""

from dataclasses import replace

import numpy as np

from termloom_services.arrays.groups import ranks
from termloom_services.arrays.logistic import fit_logistic
from termloom_services.corpus.concepts.links import Doubt
from termloom_services.results.thesaurus import (
    CLUE_UNIT,
    Link,
    Suggestions,
    SynonymCandidates,
    ThesaurusTables,
)

LIKELY = 0.08
_INVERSE = np.array([link.inverse for link in Link], np.uint8)
# The prior's precision for the weight of the odds so far, for the intercept, and for each clue.
_PENALTIES = 10, 1, 1
_POSSIBLE = -3  # Log odds.
_ANCHORS = 1000


def taught(
    tables: ThesaurusTables, first_rows: np.ndarray, second_rows: np.ndarray, accepted: np.ndarray
) -> ThesaurusTables:
    """With its guesses scored and listed anew. `accepted` says of each pair whether it is one of synonyms.

    The verdicts themselves are not applied, and those on pairs that are no candidates teach nothing.
    """
    candidates = tables.candidates
    place = candidates.find(np.asarray(first_rows, np.int32), np.asarray(second_rows, np.int32))
    place, labels = place[place >= 0], np.asarray(accepted, bool)[place >= 0]
    if not len(place):
        return tables
    chance = _refitted(candidates, place, labels)
    found = tables.suggestions
    moved = np.where(_guessed(found), candidates.find(found.row, found.target), -1)
    found = replace(found, score=np.where(moved >= 0, chance[moved], found.score))
    risen = chance >= LIKELY
    risen[moved[moved >= 0]] = False
    added = both_ways(candidates.take(risen).suggestions(chance[risen]))
    found = Suggestions.joined(found, added.take(tables.listed[added.target]))
    return replace(tables, suggestions=shortlist(found, tables.quota, tables.max_suggestions))


def shortlist(found: Suggestions, quota: np.ndarray, limit: int) -> Suggestions:
    """In order, and without the synonyms that are past the limit, or unlikely and past the word's quota."""
    found = found.take(best_first(found.row, found.score + (found.link <= Link.LONG_FORM)))
    rank = ranks(found.row)
    unlikely = _guessed(found) & (found.score < LIKELY) & (rank >= quota[found.row])
    return found.take((found.link > Link.LONG_FORM) | (~unlikely & (rank < limit)))


def both_ways(found: Suggestions) -> Suggestions:
    back = replace(found, row=found.target, target=found.row, link=_INVERSE[found.link])
    return Suggestions(*map(np.append, vars(found).values(), vars(back).values()))


def best_first(row: np.ndarray, score: np.ndarray) -> np.ndarray:
    """The order by row, then by falling score."""
    return np.argsort(row - np.arctan(score, dtype=np.float64) / 4, kind="stable")


def _guessed(found: Suggestions) -> np.ndarray:
    return (found.link <= Link.DERIVED) & (found.doubt == Doubt.UNLIKELY)


def _refitted(candidates: SynonymCandidates, place: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each candidate's chance, by a regression whose prior mean gives the odds as they were.

    People judge the likeliest pairs, which say little of the rest. A sample of those, with their chances so
    far as labels, keeps a run of like verdicts from raising or sinking them all.
    """
    possible = np.flatnonzero(candidates.odds >= _POSSIBLE)
    anchors = possible[:: 1 + len(possible) // _ANCHORS]
    some = candidates.take(np.append(place, anchors))
    features = np.column_stack([some.odds, np.ones(len(some.odds)), some.clues * CLUE_UNIT])
    labels = np.append(labels, _chance(candidates.odds[anchors]))
    penalty = np.repeat(_PENALTIES, [1, 1, candidates.clues.shape[1]]).astype(float)
    weights = fit_logistic(features, labels, np.eye(len(penalty))[0], penalty).astype(np.float32)
    return _chance(weights[0] * candidates.odds + weights[1] + candidates.clues @ (weights[2:] * CLUE_UNIT))


def _chance(odds: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(odds / 2)) / 2
