"""Learns what kind of thing stands on a side that takes any term: its selectional preference.

The wordings that state a relation also catch bystanders, mostly through bad parses. Those are drawn from the
arguments at large, so an argument is the surer the more often things like it stand on this side rather than
elsewhere. The sets' ridge regression on the terms' profiles says which things are alike.
"""

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.special import expit, logit

from termloom_services.arrays.groups import pair_keys
from termloom_services.arrays.keys import string_keys
from termloom_services.arrays.logistic import fit_logistic
from termloom_services.arrays.strings import encode, fold_all, strings
from termloom_services.corpus.terms.index import TERMS
from termloom_services.corpus.words import WORDS
from termloom_services.languages.language import get_language
from termloom_services.parts import Model
from termloom_services.relations.candidates.index import Candidates
from termloom_services.relations.definition import Verdicts
from termloom_services.relations.learning.rules import KeyedValues
from termloom_services.relations.learning.seeds import Seeds
from termloom_services.results.mentions import Assertion
from termloom_services.sets.profiles.store import PROFILES
from termloom_services.sets.ranking.regression import TrainingSet, fit

_FEWEST_ARGUMENTS = 200  # Fewer say nothing about arguments at large.
_SHARED_WORDING = 2  # So many true pairs vouch for a pattern.
_FEWEST_EXAMPLES, _MOST_EXAMPLES, _EXAMPLE_NOISE = 30, 300, 3.0
_JUDGEMENT_WEIGHT = 3.0  # In statements.
_OTHER_WORDING = 0.3  # The share of the blame that arguments get where the wording may be at fault.
# For a score in standard deviations: the prior slope of the log odds, and where it levels off.
_SLOPE, _PLATEAU = 1.5, 2.5
_L2_PENALTY = np.array([0.01, 10.0, 1.0])  # The intercept, the score, and being no term.
# The odds are even where things like it stand here this much as often as elsewhere.
_EVEN_RATIO, _STEEPNESS = 1.0, 2.0


@dataclass(frozen=True)
class Kind:
    """How likely each name is to belong on one side."""

    names: KeyedValues = field(default_factory=KeyedValues)
    nouns: KeyedValues = field(default_factory=KeyedValues)  # For a name in new text, by its head noun.
    otherwise: float = 1.0
    unjudged: KeyedValues = field(default_factory=KeyedValues)  # Names, without their own judgements.


@dataclass(frozen=True)
class Kinds:
    """What stands on the two sides of a relation."""

    head: Kind = field(default_factory=Kind)
    tail: Kind = field(default_factory=Kind)
    language: str = ""  # Empty if nothing has been learned.

    def weigh(self, candidates: Candidates, judged: np.ndarray | bool = False) -> Candidates:
        """With the doubt about their kind in the arguments' confidence.

        A `judged` mention gets what was expected of it, so that its verdict does not explain itself.
        """
        if not self.language:
            return candidates
        mentions = candidates.mentions
        names, nouns = _keys(mentions.members), _keys(_nouns(mentions.members, self.language))

        def confidence(kind: Kind, member: np.ndarray) -> np.ndarray:
            known, alike, unjudged = kind.names.of(names), kind.nouns.of(nouns), kind.unjudged.of(names)
            now = np.select([known > 0, alike > 0], [known, alike], kind.otherwise)[member]
            return np.where(judged & (unjudged[member] > 0), unjudged[member], now).astype(np.float32)

        return candidates.with_confidence(
            candidates.head_confidence * confidence(self.head, mentions.head.member),
            candidates.tail_confidence * confidence(self.tail, mentions.tail.member),
        )


@dataclass(frozen=True)
class _Evidence:
    """On one side, a value for each member. A statement is a distinct sentence."""

    here: np.ndarray  # Its statements of the relation.
    anywhere: np.ndarray  # Its statements among all candidates.
    listed: np.ndarray  # bool: it is a seed.
    accepted: np.ndarray  # bool
    blame: np.ndarray  # Its share in rejected mentions.

    @staticmethod
    def of(
        candidates: Candidates, place: int, stated: np.ndarray, accepted: np.ndarray, blame: np.ndarray
    ) -> "_Evidence":
        mentions, statement = candidates.mentions, candidates.groups[place].statement
        member, size = (mentions.head, mentions.tail)[place].member, len(mentions.members)
        here, anywhere = (
            np.bincount(member[rows][np.unique(statement[rows], return_index=True)[1]], minlength=size)
            for rows in (stated, slice(None))
        )
        seeds = _keys(strings(list(candidates.arguments[place]["members"])))
        listed, vouched = np.isin(_keys(mentions.members), seeds), np.bincount(member, accepted, size) > 0
        return _Evidence(
            here, anywhere, listed, vouched, np.bincount(member, blame, size) * ~(listed | vouched)
        )


def learn_kinds(model: Model | None, candidates: Candidates, seeds: Seeds, verdicts: Verdicts) -> Kinds:
    """The model is needed if a side takes any term."""
    unnamed = [argument["any_term"] for argument in candidates.arguments]
    if not any(unnamed) or len(candidates.mentions.members) < _FEWEST_ARGUMENTS:
        return Kinds()
    assert model
    terms, worded = _ArgumentTerms(model, candidates.mentions.members), _worded(candidates, seeds, verdicts)
    accepted, rejected = verdicts.mention > 0, verdicts.mention < 0
    stated = worded | accepted
    stated[seeds.pair_rows] = True
    blame = np.where(worded, 1, _OTHER_WORDING) * rejected / sum(unnamed)
    head, tail = (
        terms.kind(_Evidence.of(candidates, place, stated & ~rejected, accepted, blame))
        if is_unnamed
        else Kind()
        for place, is_unnamed in enumerate(unnamed)
    )
    return Kinds(head, tail, terms.language)


def _worded(candidates: Candidates, seeds: Seeds, verdicts: Verdicts) -> np.ndarray:
    """The candidates whose wording states the relation, as far as seeds and judgements tell."""
    mentions, size = candidates.mentions, len(verdicts.pattern)
    true = np.union1d(seeds.pair_rows, np.flatnonzero(verdicts.mention > 0))
    uses = np.unique(pair_keys(mentions.pattern[true], candidates.pairs.of_candidates[true]))
    shared = (np.bincount(uses >> 32, minlength=size) >= _SHARED_WORDING) & candidates.lexicalised
    shared &= (verdicts.balance(mentions) >= 0) & (mentions.pattern_ids != 0)
    patterns = shared | np.isin(mentions.pattern_ids, seeds.paraphrases) | (verdicts.pattern > 0)
    worded = seeds.stated(candidates) | patterns[mentions.pattern]
    return worded & (verdicts.pattern >= 0)[mentions.pattern] & (mentions.assertion != Assertion.NEGATED)


class _ArgumentTerms:
    """A relation's members as terms of the corpus. One that is no term goes by its head noun."""

    def __init__(self, model: Model, names: pa.Array) -> None:
        words, terms = model.get(WORDS), model.get(TERMS)
        self.language, self._profiles = words.language, model.get(PROFILES)
        self._names, nouns = _keys(names), _nouns(names, self.language)
        self._nouns, self._noun = encode(fold_all(nouns))
        self._ids = terms.ids(words, names.to_pylist())
        missing = self._ids < 0
        self._ids[missing] = terms.ids(words, nouns.filter(missing).to_pylist())

    def kind(self, evidence: _Evidence) -> Kind:
        here, anywhere, present = evidence.here, evidence.anywhere, evidence.anywhere > 0
        rate = here.sum() / anywhere.sum()
        if not (here > rate * anywhere + evidence.blame)[self._ids >= 0].any():
            return Kind()
        design = np.column_stack([np.ones(len(here)), self._likeness(evidence, rate), self._ids < 0])
        prior, share = np.array([logit(rate), _SLOPE, 0]), here / anywhere.clip(1)
        alike = expit(design @ fit_logistic(design, share, prior, _L2_PENALTY, np.sqrt(anywhere))) / rate

        def confidence(blame: np.ndarray | float, certain: np.ndarray) -> np.ndarray:
            # Things like it count as one statement, in place of the one that is being weighed.
            ratio = here.clip(1) / (rate * anywhere + (1 + _JUDGEMENT_WEIGHT * blame) / alike)
            return np.where(certain, 1, expit(_STEEPNESS * np.log(ratio / _EVEN_RATIO)))

        sure = confidence(evidence.blame, evidence.listed | evidence.accepted) * present
        judged = evidence.accepted | (evidence.blame > 0)
        by_noun = np.bincount(self._noun, sure) / np.bincount(self._noun, present).clip(1)
        rare = sure[(anywhere == 1) & (here == 1)]  # What a name in new text is most like.
        return Kind(
            KeyedValues.nonzero(self._names, sure),
            KeyedValues.nonzero(_keys(self._nouns), by_noun),
            float(rare.mean() if len(rare) else expit(-_STEEPNESS * np.log(_EVEN_RATIO))),
            KeyedValues.nonzero(self._names, confidence(0, evidence.listed) * judged),
        )

    def _likeness(self, evidence: _Evidence, rate: float) -> np.ndarray:
        """How much each member is like those that are typical of this side, in standard deviations."""
        here, anywhere, blame = evidence.here, evidence.anywhere, evidence.blame
        certain = evidence.listed | evidence.accepted
        typical = certain | (here > rate * anywhere + blame)
        certain |= blame > 0
        weight = np.where(certain, np.inf, np.where(typical, here, np.sqrt(anywhere)))
        scores = self._scores(typical, weight, certain)
        if (missing := _FEWEST_EXAMPLES - np.count_nonzero(typical)) > 0:  # Self-training.
            typical[np.argsort(-scores * (~typical & ~certain & (anywhere > 1)))[:missing]] = True
            scores = self._scores(typical, weight, certain)
        scores -= np.average(scores, weights=anywhere)
        return np.minimum(scores / max(np.sqrt(np.average(scores**2, weights=anywhere)), 1e-6), _PLATEAU)

    def _scores(self, typical: np.ndarray, weight: np.ndarray, certain: np.ndarray) -> np.ndarray:
        """From as many examples of each class, drawn by their weight. An example's own score is held out."""
        profiles, ids = self._profiles, self._ids
        rows = np.flatnonzero((weight > 0) & (ids >= 0))
        rows = rows[np.argsort(np.random.default_rng(0).exponential(size=len(rows)) / weight[rows])]
        positive, negative = rows[typical[rows]][:_MOST_EXAMPLES], rows[~typical[rows]]
        rows = np.append(positive, negative[: len(positive)])
        rows = rows[np.unique(ids[rows], return_index=True)[1]]
        noise = _EXAMPLE_NOISE / np.where(certain[rows], _JUDGEMENT_WEIGHT, 1)
        fitted = fit(profiles, TrainingSet(profiles.take(ids[rows]), ids[rows], typical[rows], noise))
        used, scores = np.unique(ids[ids >= 0]), np.zeros(len(profiles.prior) + 1)
        scores[used] = fitted.scores(profiles.take(used)) + fitted.correction(used)
        scores[ids[rows]] = fitted.held_out
        scores[-1] = np.median(scores[used])
        return scores[ids]


def _keys(names: pa.Array) -> np.ndarray:
    return string_keys(fold_all(names).to_pylist())


def _nouns(names: pa.Array, language: str) -> pa.Array:
    others = r"\s.*" if get_language(language).head_comes_first else r".*\s"
    return pc.replace_substring_regex(names, others, "")
