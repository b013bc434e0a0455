"""What a relation's judgements teach about its taggers' mentions: which are right, and how far they reach."""

from dataclasses import dataclass, field

import numpy as np
from scipy.special import softmax

from termloom_services.arrays.groups import best_of, pair_keys
from termloom_services.relations.candidates.extents import Extent
from termloom_services.relations.candidates.index import Candidates
from termloom_services.results.mentions import Assertion
from termloom_shared.plain import Json

_SHARES = np.linspace(0.02, 0.98, 48)
_LONGER = {Extent.MODIFIED: 0.15, Extent.QUALIFIED: 0.25}  # How often that is meant, before any judgement.
_PRIOR_JUDGEMENTS = 4
_MOST_TERMS = 12  # Judged terms count for no more: a term can be right where a mention is not.
_WORDING = 0.75  # The chance that a mention that is asked about has the right wording.
_EITHER = 0.85  # How often one of the two extents is the one meant.
_WINNER = 0.1  # The power of its share that the likelier extent keeps, as the tagger has had that doubt too.
_LOSER = 0.3  # So that a table rarely has both.
_OVERRULED = 0.01  # What is left of a mention whose other extent was accepted.
_DOUBT_LEFT = 0.3  # About the other mentions of a name that was accepted.
# An extent is asked about while it concerns so much of the result, and the choice is this likely wrong.
_CONCERNED, _UNDECIDED = 0.1, 0.1
_PROBES = 4


@dataclass(frozen=True)
class SideCorrections:
    """For one side. The lists have a value for each Extent."""

    longer: list[float] = field(default_factory=list)  # How often it is the one meant.
    undecided: list[bool] = field(default_factory=list)
    accepted: np.ndarray = field(default_factory=lambda: np.zeros(0, np.uint64))  # Members' keys.

    def confidence(self, tagged: np.ndarray, extent: np.ndarray, vouched: np.ndarray) -> np.ndarray:
        longer = np.array([0, *self.longer])[np.abs(extent)]
        share = np.where(extent > 0, longer, 1 - longer)
        share = np.where(share > 0.5, share**_WINNER, share * _LOSER)
        return (np.where(vouched, 1 - _DOUBT_LEFT * (1 - tagged), tagged) * share).astype(np.float32)


@dataclass(frozen=True)
class Corrections:
    """For the sides that are open sets."""

    head: SideCorrections = field(default_factory=SideCorrections)
    tail: SideCorrections = field(default_factory=SideCorrections)

    def weigh(self, candidates: Candidates, verdict: np.ndarray) -> Candidates:
        """With that in the arguments' confidence. A judged mention does not vouch for itself."""
        if not (self.head.longer or self.tail.longer):
            return candidates
        unjudged, keys, mentions = verdict == 0, candidates.member_keys, candidates.mentions
        sides = (
            (self.head, candidates.head_confidence, candidates.head_extent, mentions.head.member),
            (self.tail, candidates.tail_confidence, candidates.tail_extent, mentions.tail.member),
        )
        head, tail = (
            one.confidence(tagged, extent, np.isin(keys, one.accepted)[member] & unjudged)
            for one, tagged, extent, member in sides
        )
        contested = (candidates.head_extent != 0) | (candidates.tail_extent != 0)
        head[contested & unjudged & _at_places_of(candidates, verdict > 0)] *= _OVERRULED
        return candidates.with_confidence(head, tail)

    def probes(self, candidates: Candidates, wording: np.ndarray, verdict: np.ndarray) -> np.ndarray:
        """A few questions on longer extents where all else is sure, since only those tell which is meant."""
        likely = wording * candidates.argument_confidence
        askable = candidates.is_original & (candidates.mentions.assertion != Assertion.NEGATED)
        askable &= ~_at_places_of(candidates, verdict != 0)
        sides = (
            (self.head, candidates.head_extent, candidates.heads),
            (self.tail, candidates.tail_extent, candidates.tails),
        )
        weight, chosen = likely**2, np.zeros(len(candidates), bool)
        for (one, extent, groups), (_, other, _) in zip(sides, sides[::-1], strict=True):
            for kind in np.flatnonzero(one.undecided) + 1:
                if weight[extent == kind].sum() > _CONCERNED * weight[extent <= 0].sum():
                    rows = np.flatnonzero(askable & (extent == kind) & (other == 0))
                    rows = rows[best_of(groups.of_candidates[rows], likely[rows])]
                    chosen[rows] = True
        rows = np.flatnonzero(chosen)
        return rows[np.argsort(-likely[rows], kind="stable")[:_PROBES]]


def learn_corrections(candidates: Candidates, verdict: np.ndarray) -> Corrections:
    rows, mentions = np.flatnonzero(verdict), candidates.mentions
    accepted, plausible = verdict[rows] > 0, np.sqrt(candidates.argument_confidence[rows])
    # A rejection speaks against an extent only as far as mentions without that doubt are accepted.
    uncontested = (candidates.head_extent[rows] == 0) & (candidates.tail_extent[rows] == 0)
    right = accepted[uncontested].sum() + _PRIOR_JUDGEMENTS * _WORDING
    plausible *= _EITHER * min(right / (plausible[uncontested].sum() + _PRIOR_JUDGEMENTS), 1)

    def posterior(kind: Extent, open_set: Json, extent: np.ndarray) -> np.ndarray:
        yes, no = _modified_members(open_set) if kind == Extent.MODIFIED else (0.0, 0.0)
        scale = min(1, _MOST_TERMS / max(yes + no, 1))
        yes, no = (
            scale * yes + _PRIOR_JUDGEMENTS * _LONGER[kind],
            scale * no + _PRIOR_JUDGEMENTS * (1 - _LONGER[kind]),
        )
        asked = np.abs(extent) == kind
        true = np.where(extent[asked] > 0, _SHARES[:, None], 1 - _SHARES[:, None]) * plausible[asked]
        seen = np.log(np.where(accepted[asked], true, 1 - true)).sum(axis=1)
        return softmax(seen + (yes - 1) * np.log(_SHARES) + (no - 1) * np.log1p(-_SHARES))

    def learned(open_set: Json | None, extent: np.ndarray, member: np.ndarray) -> SideCorrections:
        if not open_set:
            return SideCorrections()
        beliefs = np.array([posterior(kind, open_set, extent[rows]) for kind in Extent])
        undecided = np.abs(beliefs @ (_SHARES > 0.5) - 0.5) < 0.5 - _UNDECIDED
        vouched = np.unique(candidates.member_keys[member[rows[accepted]]])
        return SideCorrections((beliefs @ _SHARES).tolist(), undecided.tolist(), vouched)

    head, tail = (argument["open_set"] for argument in candidates.arguments)
    return Corrections(
        learned(head, candidates.head_extent, mentions.head.member),
        learned(tail, candidates.tail_extent, mentions.tail.member),
    )


def _at_places_of(candidates: Candidates, rows: np.ndarray) -> np.ndarray:
    """The candidates that differ from one of these at most in their extents."""
    places = pair_keys(candidates.head_token, candidates.tail_token)
    return np.isin(places, places[rows])


def _modified_members(open_set: Json) -> tuple[float, float]:
    """How many terms such as "severe rash" the set has accepted and rejected, where "rash" is a member."""
    accepted = [one["term"] for one in open_set["members"]]
    members = set(accepted)
    yes, no = (
        sum(term[0].islower() and term.partition(" ")[2] in members for term in terms)
        for terms in (accepted, open_set["rejected"])
    )
    return yes, no
