"""Learns a relation that holds both ways: because it is declared so, or because the judgements show it."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from termloom_services.arrays.groups import best_of
from termloom_services.relations.candidates.index import Candidates
from termloom_services.relations.candidates.twins import Twins, undirected
from termloom_services.relations.definition import Verdicts
from termloom_services.relations.learning.questions import interleaved
from termloom_services.relations.learning.rules import MethodResult, Rules
from termloom_services.relations.learning.seeds import Seeds
from termloom_services.results.mentions import Assertion

Method = Callable[[Candidates, Seeds, Verdicts], MethodResult]

# Symmetry is plain once this many pairs hold both ways, and many more than hold one way only.
_ENOUGH_PAIRS, _PAIRS_FOR_AN_EXCEPTION = 2, 3
_ACCEPTED_FOR_AN_EXCEPTION = 4
_SEED_REVERSED = 0.5  # Of an exception: the place may not state the relation in either direction.


def learn_with_direction(
    method: Method, candidates: Candidates, seeds: Seeds, verdicts: Verdicts
) -> MethodResult:
    """A judgement also settles the copies of its sentence, unless they have their own."""
    twins = Twins.of(candidates.mentions)
    guessing = seeds.method == "default" and not seeds.symmetric
    both_ways, one_way = _pairs_by_direction(candidates, twins, seeds, verdicts)
    plain = both_ways >= _ENOUGH_PAIRS and both_ways > _PAIRS_FOR_AN_EXCEPTION * one_way
    if seeds.symmetric or (guessing and plain):
        result = _learn_both_ways(method, candidates, twins, seeds, verdicts)
    else:
        rows = seeds.pair_rows
        in_order = guessing and _goes_by_order(twins, seeds, verdicts)
        directed = replace(seeds, pair_rows=twins.chosen()[rows] if in_order else rows)
        result = _settled(method(candidates, directed, verdicts), candidates, verdicts.mention)
    # One clear "no" ends the asking, unless a "yes" stands against it.
    if guessing and one_way < 1 + min(both_ways, 1) and not (plain and both_ways > _ENOUGH_PAIRS):
        backward, forward = (
            _probes(candidates, twins, seeds, verdicts, result.confidence, among)
            for among in (twins.backward, twins.backward[twins.twin])
        )
        probes = backward[: _ENOUGH_PAIRS if both_ways > one_way and not plain else 1]
        probes = np.append(probes, forward[: 0 if both_ways or one_way else 1])
        others = result.questions[~np.isin(result.questions, twins.twin[probes])]
        result = replace(result, questions=interleaved(others, probes, 2, 5))
    return result


def confidence_in(candidates: Candidates, rules: Rules) -> np.ndarray:
    """For new text."""
    if not rules.both_ways:
        return rules.confidence(candidates)
    twins = Twins.of(candidates.mentions)
    return _of_places(rules.confidence(undirected(candidates, twins)), candidates, twins, rules)


def mirrored_rows(candidates: Candidates, verdicts: Verdicts) -> np.ndarray:
    """A mask of those that a symmetric relation leaves out. A judged one is the twin that stays."""
    preference = np.select([verdicts.mention > 0, verdicts.mention < 0], [2, 1])
    return Twins.of(candidates.mentions).chosen(preference) != np.arange(len(candidates))


def _learn_both_ways(
    method: Method, candidates: Candidates, twins: Twins, seeds: Seeds, verdicts: Verdicts
) -> MethodResult:
    mentions = candidates.mentions
    # Who accepted one direction and rejected the other meant the direction.
    mention = np.where(twins.either(verdicts.mention > 0), verdicts.mention.clip(0), verdicts.mention)
    rows, first = np.unique(np.append(seeds.pair_rows, twins.twin[seeds.pair_rows]), return_index=True)
    seeds = replace(seeds, pair_rows=rows, pair_numbers=np.tile(seeds.pair_numbers, 2)[first])
    of_pattern = verdicts.pattern[mentions.pattern]
    paraphrased = np.isin(mentions.pattern_ids, seeds.paraphrases)[mentions.pattern]
    known = [mention != 0, of_pattern > 0, of_pattern < 0, seeds.stated(candidates), paraphrased]
    merged = undirected(candidates, twins, np.select(known, range(len(known), 0, -1)))
    result = method(merged, seeds, replace(verdicts, mention=mention))
    forward = twins.chosen()[result.questions]
    result = replace(
        result,
        rules=replace(result.rules, symmetric=seeds.symmetric, both_ways=True),
        confidence=_of_places(result.confidence, candidates, twins, result.rules),
        questions=forward[np.sort(np.unique(forward, return_index=True)[1])],
    )
    return _settled(result, merged, mention)


def _of_places(confidence: np.ndarray, candidates: Candidates, twins: Twins, rules: Rules) -> np.ndarray:
    """What is known of a wording holds for its reverse."""
    pattern = rules.patterns.of(candidates.mentions.pattern_ids)[candidates.mentions.pattern]
    return twins.either(confidence) * (twins.either(pattern > 0) | ~twins.either(pattern < 0))


def _settled(result: MethodResult, candidates: Candidates, verdict: np.ndarray) -> MethodResult:
    of_copies = np.sign(np.bincount(candidates.original, verdict, len(candidates)))[candidates.original]
    settled = np.where(verdict != 0, verdict, of_copies)
    return replace(result, confidence=np.where(settled != 0, settled > 0, result.confidence))


def _affirmed(seeds: Seeds, verdicts: Verdicts) -> np.ndarray:
    affirmed = verdicts.mention > 0
    affirmed[seeds.pair_rows] |= verdicts.mention[seeds.pair_rows] == 0
    return affirmed


def _pairs_by_direction(
    candidates: Candidates, twins: Twins, seeds: Seeds, verdicts: Verdicts
) -> tuple[int, float]:
    """How many pairs are known to hold both ways in one place, and how many one way only."""
    affirmed, pair = _affirmed(seeds, verdicts), candidates.mentions.unordered_pair
    both_ways = twins.backward & affirmed & affirmed[twins.twin]
    # A seed pair may stand against the order of the text by chance, so there it proves nothing.
    both_ways &= (verdicts.mention > 0) | (verdicts.mention[twins.twin] == 0)
    one_way = (verdicts.mention < 0) & affirmed[twins.twin]
    clear = np.unique(pair[one_way & (verdicts.mention[twins.twin] > 0)])
    return len(np.unique(pair[both_ways])), len(clear) + _SEED_REVERSED * len(
        np.setdiff1d(pair[one_way], clear)
    )


def _goes_by_order(twins: Twins, seeds: Seeds, verdicts: Verdicts) -> bool:
    """Whether the judge takes a seed pair either way round, but each place only in the order of the text."""
    accepted, reverses = verdicts.mention > 0, twins.twin[seeds.pair_rows[twins.backward[seeds.pair_rows]]]
    return bool(
        accepted[reverses].sum() > (verdicts.mention[reverses] < 0).sum()
        and ((verdicts.mention < 0) & twins.backward).any()
        and _ACCEPTED_FOR_AN_EXCEPTION * (accepted & twins.backward).sum() < accepted.sum()
    )


def _probes(
    candidates: Candidates,
    twins: Twins,
    seeds: Seeds,
    verdicts: Verdicts,
    confidence: np.ndarray,
    among: np.ndarray,
) -> np.ndarray:
    """The reverses of the surest seed mentions and accepted ones, each of another pair."""
    mentions, affirmed = candidates.mentions, _affirmed(seeds, verdicts)
    pair, open_rows = mentions.unordered_pair, (verdicts.mention == 0) & ~affirmed
    open_rows &= (verdicts.pattern[mentions.pattern] == 0) & (mentions.assertion != Assertion.NEGATED)
    rows = np.flatnonzero(among & affirmed[twins.twin] & open_rows)
    rows = rows[~np.isin(pair[rows], pair[among & affirmed[twins.twin] & (verdicts.mention != 0)])]
    rows = rows[best_of(pair[rows], confidence[twins.twin[rows]])]
    return rows[np.argsort(-confidence[twins.twin[rows]], kind="stable")]
