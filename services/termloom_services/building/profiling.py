"""The step that settles which terms get a new profile, and those that tie terms together."""

from dataclasses import dataclass

import numpy as np

from termloom_services.arrays.ranges import cuts, offsets_of
from termloom_services.arrays.records import join_rows
from termloom_services.arrays.tallies import Partition, Tally
from termloom_services.building.drafts import Made, Work
from termloom_services.building.terms import CONJUNCTS, DESCRIBED
from termloom_services.corpus.segments import CENSUS_TOTALS, TERM_TABLE
from termloom_services.pieces import Life, Piece
from termloom_services.sets.profiles.blocks import DENSE_BLOCKS, PROFILE_HEAD, TIES
from termloom_services.sets.profiles.store import MOST_OCCURRENCES
from termloom_services.sets.profiles.ties import TieRows, Ties, long_forms, renumbered, tie_rows

BLOCK_COST = 600_000  # Occurrences, with `_TERM_COST` for each term.
OPEN_BLOCK_ROWS = 3_000  # An increment's block of no more is made anew by the next, so that blocks stay few.

_TERM_COST = 4
_SAMPLED_OCCURRENCES, _SAMPLED_A_TERM = 4_000_000, 7
_FEWEST_OCCURRENCES = 8
_DRIFT = 0.08  # A profile stays until its term's count has changed by more than this share.


@dataclass(frozen=True)
class ProfilePlan:
    """The first three have a value a term."""

    earlier: np.ndarray  # Its id in the previous model, or -1.
    row: np.ndarray  # See ProfileHead.
    profiled: np.ndarray
    described: np.ndarray  # The ids of the terms that are new or have changed,
    ids: np.ndarray  # and of those that get a new profile.
    bounds: list[int]  # Of the blocks, in `ids`.
    first_row: int
    most_occurrences: int

    def block(self, number: int) -> np.ndarray:
        return self.ids[self.bounds[number] : self.bounds[number + 1]]


PROFILE_PLAN = Piece("profile plan", ProfilePlan, life=Life.BUILD)
_TIE_ROWS = Piece("tie rows", TieRows, life=Life.BUILD)


def plan_profiles(work: Work, _: Partition) -> Made:
    terms, known = work.now.one(TERM_TABLE), work.before.maybe(TERM_TABLE)
    earlier, row = np.full((2, len(terms)), -1, np.int32)
    profiled, first_row = np.zeros(len(terms), np.int32), 0
    if known:
        head, sizes = work.before.one(PROFILE_HEAD), [len(one.dense) for one in work.now.all(DENSE_BLOCKS)]
        earlier[terms.by_key], first_row = known.ids_of_keys(terms.keys), sum(sizes)
        old = np.flatnonzero(earlier >= 0)
        row[old], profiled[old] = head.row[earlier[old]], head.profiled[earlier[old]]
    ids = np.flatnonzero((np.abs(terms.count - profiled) > _DRIFT * profiled) | (row >= first_row))
    row[ids], profiled[ids] = first_row + np.arange(len(ids)), terms.count[ids]

    most = _most_occurrences(terms.count, bool(work.settings.get("quick")))
    costs = offsets_of(np.minimum(terms.count[ids], most) + _TERM_COST)
    blocks = -(-int(costs[-1]) // BLOCK_COST)
    bounds = cuts(costs, -(-int(costs[-1]) // blocks)).tolist() if blocks else [0] * (1 if known else 2)
    described = np.sort(terms.ids_of_keys(np.concatenate([one.rows.key for one in work.now.all(DESCRIBED)])))
    return {PROFILE_PLAN: ProfilePlan(earlier, row, profiled, described, ids, bounds, first_row, most)}


def tie(work: Work, partition: Partition) -> Made:
    ids = work.now.one(PROFILE_PLAN).described[partition.number :: partition.of]
    return {_TIE_ROWS: tie_rows(work.words, work.terms, work.now.all(CONJUNCTS), ids)}


def join_ties(work: Work, _: Partition) -> Made:
    plan, rows = work.now.one(PROFILE_PLAN), work.now.all(_TIE_ROWS)
    ids = [plan.described[number :: len(rows)] for number in range(len(rows))]
    if known := work.before.maybe(TIES):
        ids.append(np.delete(np.arange(len(plan.earlier)), plan.described))
        rows.append(renumbered(known, plan.earlier, ids[-1]))
    whole = join_rows(rows, np.argsort(np.concatenate(ids)))
    defined = Tally.joined([one.abbreviations for one in work.now.all(CENSUS_TOTALS)])
    spelt_out = long_forms(
        work.words, work.terms, *(defined.label(side).to_pylist() for side in ("short", "long"))
    )
    return {TIES: Ties(whole.conjuncts, whole.parts, whole.parts.T.tocsr(), spelt_out)}


def _most_occurrences(counts: np.ndarray, quick: bool) -> int:
    budget, most = (
        max(_SAMPLED_OCCURRENCES, _SAMPLED_A_TERM * len(counts)) // (4 if quick else 1),
        MOST_OCCURRENCES,
    )
    while np.minimum(counts, most).sum() > budget and most > _FEWEST_OCCURRENCES:
        most = most * 7 // 8
    return most
