"""ICE's interactive bootstrapping: the relation is the dependency paths that the user accepts."""

import numpy as np

from termloom_services.arrays.groups import best_of, pair_keys
from termloom_services.relations.candidates.cues import CUE_WEIGHTS
from termloom_services.relations.candidates.index import Candidates
from termloom_services.relations.definition import Verdicts
from termloom_services.relations.learning.rules import MethodResult, Rules, judged_patterns
from termloom_services.relations.learning.seeds import Seeds
from termloom_services.results.mentions import MAX_QUESTIONS, Assertion

_SEED_PATTERN = 0.9


def learn(candidates: Candidates, seeds: Seeds, verdicts: Verdicts) -> MethodResult:
    """Judging a mention counts as a vote on its pattern."""
    mentions = candidates.mentions
    seeded = np.zeros(len(mentions.pattern_ids))
    seeded[mentions.pattern[seeds.stated(candidates)]] = 1
    patterns = mentions.pattern[seeds.pair_rows]
    seeded[patterns[best_of(seeds.pair_numbers, np.bincount(patterns)[patterns])]] = 1
    accepted = (seeded / 2 + verdicts.balance(mentions) > 0) & (mentions.pattern_ids != 0)
    rules = Rules(0.5, patterns=judged_patterns(mentions, verdicts, accepted * _SEED_PATTERN))
    return by_shared_pairs(candidates, rules, seeds, verdicts)


def by_shared_pairs(candidates: Candidates, rules: Rules, seeds: Seeds, verdicts: Verdicts) -> MethodResult:
    """Asks about the patterns that join the pairs found so far rather than those of rejected patterns."""
    mentions, pair = candidates.mentions, candidates.pairs.of_candidates
    confidence = rules.confidence(candidates)
    found = confidence >= rules.cutoff
    rejected = (verdicts.pattern[mentions.pattern] < 0) | (verdicts.mention < 0)
    good = np.isin(pair, np.append(pair[found & ~rejected], pair[seeds.pair_rows]))
    bad = np.isin(pair, pair[rejected]) & ~good
    _, distinct = np.unique(pair_keys(mentions.pattern, pair), return_index=True)
    size = len(mentions.pattern_ids)
    shared, against, total = (
        np.bincount(mentions.pattern[distinct], flags[distinct], size) for flags in (good, bad, pair >= 0)
    )
    worth = shared / (total + against) * np.log1p(shared) + 1e-3 * np.log1p(total)
    settled = np.bincount(mentions.pattern, found | (verdicts.mention != 0), size) > 0
    worth *= np.where(settled, 1e-4, 1) * (mentions.pattern_ids != 0)

    askable = (verdicts.mention == 0) & (verdicts.pattern[mentions.pattern] == 0)
    rows = np.flatnonzero(askable & (mentions.assertion != Assertion.NEGATED))
    examples = rows[best_of(mentions.pattern[rows], candidates.cues[rows] @ CUE_WEIGHTS)]
    questions = examples[np.argsort(-worth[mentions.pattern[examples]], kind="stable")[:MAX_QUESTIONS]]
    return MethodResult(rules, confidence, questions, worth)
