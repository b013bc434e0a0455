"""Which synonyms an entry lists, in which order, and what judgements on pairs teach about the others."""

from dataclasses import replace

import numpy as np

from termloom_services.arrays.groups import ranks
from termloom_services.arrays.logistic import fit_logistic
from termloom_services.corpus.concepts.links import Doubt
from termloom_services.results.thesaurus import CLUE_UNIT, Candidates, Link, Suggestions, ThesaurusTables

LIKELY = 0.2
_COMMON = 20
_MOST_OF_OTHER_TYPES = 5
# The prior's precision for the weight of the odds so far, for the intercept, and for each clue.
_PENALTIES = 10, 1, 4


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
    risen = np.flatnonzero(chance >= LIKELY)
    first, second = candidates.first[risen], candidates.second[risen]
    rows, targets = np.append(first, second), np.append(second, first)
    added = Suggestions.guesses(rows, targets, np.tile(chance[risen], 2), np.full(len(rows), Link.SYNONYM))
    found = Suggestions.joined(found, added.take(tables.listed[targets]))
    return replace(tables, suggestions=shortlist(found, tables.words.count, tables.max_suggestions))


def shortlist(found: Suggestions, count: np.ndarray, limit: int) -> Suggestions:
    """In order. Besides its likely synonyms, a common word keeps its best guess."""
    synonym = found.link <= Link.LONG_FORM
    order = best_first(found.row, found.score + synonym)
    found, synonym = found.take(order), synonym[order]
    rank = np.zeros(len(found.row), np.int64)
    for same in (synonym, *(found.link == link for link in Link if link > Link.LONG_FORM)):
        rank[same] = ranks(found.row[same])
    unlikely = _guessed(found) & (found.score < LIKELY) & (rank >= (count[found.row] >= _COMMON))
    return found.take(~unlikely & (rank < np.where(synonym, limit, min(limit, _MOST_OF_OTHER_TYPES))))


def best_first(row: np.ndarray, score: np.ndarray) -> np.ndarray:
    """The order by row, then by falling score."""
    return np.argsort(row - np.arctan(score, dtype=np.float64) / 4, kind="stable")


def _guessed(found: Suggestions) -> np.ndarray:
    return (found.link == Link.SYNONYM) & (found.doubt == Doubt.UNLIKELY)


def _refitted(candidates: Candidates, place: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each candidate's chance, by a regression whose prior mean gives the odds as they were."""
    features = np.column_stack(
        [candidates.odds[place], np.ones(len(place)), candidates.clues[place] * CLUE_UNIT]
    )
    penalty = np.repeat(_PENALTIES, [1, 1, candidates.clues.shape[1]]).astype(float)
    weights = fit_logistic(features, labels, np.eye(len(penalty))[0], penalty).astype(np.float32)
    odds = weights[0] * candidates.odds + weights[1] + candidates.clues @ (weights[2:] * CLUE_UNIT)
    return (1 + np.tanh(odds / 2)) / 2
