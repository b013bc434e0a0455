"""What any method has learned, in a form that also applies to new text."""

from dataclasses import dataclass, field

import numpy as np

from termloom_services.arrays.groups import looked_up
from termloom_services.relations.candidates.index import Candidates
from termloom_services.relations.definition import Verdicts
from termloom_services.relations.learning.attestation import tempered
from termloom_services.results.mentions import Mentions

_ACCEPTED_PATTERN = 0.95
_WIDEST_MARGIN = 3.0


@dataclass(frozen=True)
class KeyedValues:
    """A number for some keys, and 0 for all others."""

    keys: np.ndarray = field(default_factory=lambda: np.zeros(0, np.uint64))
    values: np.ndarray = field(default_factory=lambda: np.zeros(0, np.float32))

    @staticmethod
    def nonzero(keys: np.ndarray, values: np.ndarray) -> "KeyedValues":
        return KeyedValues(keys[values != 0], values[values != 0].astype(np.float32))

    def of(self, keys: np.ndarray) -> np.ndarray:
        return looked_up(keys, self.keys, self.values)


@dataclass(frozen=True)
class Classifier:
    """A linear score, and the confidence that goes with each score. It has none where there are no knots."""

    features: KeyedValues = KeyedValues()
    cues: list[float] = field(default_factory=list)
    heads: KeyedValues = KeyedValues()
    tails: KeyedValues = KeyedValues()
    pairs: KeyedValues = KeyedValues()
    knot_scores: list[float] = field(default_factory=list)
    knot_confidences: list[float] = field(default_factory=list)
    attested: KeyedValues = KeyedValues()  # The features that seeds and judgements speak for.
    margins: list[float] = field(default_factory=list)

    def confidence(self, candidates: Candidates) -> np.ndarray:
        if not self.knot_scores:
            return np.zeros(len(candidates))
        score = candidates.features @ self.features.of(candidates.feature_keys) + candidates.cues @ self.cues
        score += margins(candidates, score) @ self.margins
        for known, groups in zip((self.heads, self.tails, self.pairs), candidates.groups, strict=True):
            score += known.of(groups.keys)[groups.of_candidates]
        return tempered(
            np.interp(score, self.knot_scores, self.knot_confidences),
            candidates,
            self.attested.of(candidates.feature_keys) > 0,
        )


@dataclass(frozen=True)
class Rules:
    """A learned relation: a classifier, and the patterns and verbs that overrule it."""

    cutoff: float  # Mentions at least this sure are the result.
    classifier: Classifier = field(default_factory=Classifier)
    ceiling: float = 1.0  # On the classifier's confidence.
    opposites: KeyedValues = KeyedValues()  # Stems of verbs that say something else, such as the opposite.
    # The least confidence of these patterns (negative: rejected), verbs with their links, and literal verbs.
    patterns: KeyedValues = KeyedValues()
    clauses: KeyedValues = KeyedValues()
    verbs: KeyedValues = KeyedValues()
    symmetric: bool = False  # Declared so: one of two twins stands for both.
    both_ways: bool = False  # Learned as symmetric, declared or not.

    def confidence(self, candidates: Candidates, classified: np.ndarray | None = None) -> np.ndarray:
        mentions, clauses = candidates.mentions, candidates.clauses
        classified = self.classifier.confidence(candidates) if classified is None else classified
        confidence = np.minimum(
            classified, np.where(self.opposites.of(clauses.stem), self.cutoff / 10, self.ceiling)
        )
        pattern = self.patterns.of(mentions.pattern_ids)[mentions.pattern]
        floors = (pattern, self.clauses.of(clauses.key), self.verbs.of(clauses.stem) * clauses.literal)
        wording = np.max([confidence, *floors], axis=0) * (pattern >= 0)
        return (wording * candidates.argument_confidence).astype(np.float32)


@dataclass(frozen=True)
class MethodResult:
    """A method's answer for the candidates that it learned from."""

    rules: Rules
    confidence: np.ndarray
    questions: np.ndarray  # Rows, the most worth judging first.
    pattern_worth: np.ndarray  # How much judging each pattern would teach.


def margins(candidates: Candidates, score: np.ndarray) -> np.ndarray:
    """How far each scores below the best candidate of its sentence with the same head, and the same tail."""
    columns = []
    for groups in (candidates.heads, candidates.tails):
        best = np.full(len(groups.group), -np.inf)
        np.maximum.at(best, groups.statement, score)
        columns.append(np.maximum(score - best[groups.statement], -_WIDEST_MARGIN))
    return np.column_stack(columns)


def judged_patterns(mentions: Mentions, verdicts: Verdicts, otherwise: np.ndarray) -> KeyedValues:
    floors = np.select([verdicts.pattern > 0, verdicts.pattern < 0], [_ACCEPTED_PATTERN, -1], otherwise)
    return KeyedValues.nonzero(mentions.pattern_ids, floors)
