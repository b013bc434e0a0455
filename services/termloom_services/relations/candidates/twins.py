"""Where both sides take the same terms, one place is two candidates: (a, b) and its twin (b, a)."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from termloom_services.arrays.groups import looked_up
from termloom_services.arrays.keys import mix
from termloom_services.relations.candidates.cues import CUE_PRIORS
from termloom_services.relations.candidates.groups import Groups
from termloom_services.relations.candidates.index import Candidates
from termloom_services.results.mentions import Mentions

# "X and Y married": standing in one list says nothing against a symmetric relation.
_UNDIRECTED_CUES = np.array([name not in ("coordinated", "crosses_and") for name in CUE_PRIORS])


@dataclass(frozen=True)
class Twins:
    """A value for each candidate. One that has no twin counts as its own."""

    twin: np.ndarray  # A row.
    backward: np.ndarray  # bool: it has a twin, and that has its head first in the text.

    @staticmethod
    def of(mentions: Mentions) -> "Twins":
        rows, head, tail = np.arange(len(mentions)), mentions.head, mentions.tail
        own, reverse = (
            mix(mentions.sentence, first.start, first.end, second.start, second.end)
            for first, second in ((head, tail), (tail, head))
        )
        found = looked_up(reverse, own, rows + 1) - 1
        later = (head.start > tail.start) | ((head.start == tail.start) & (head.end > tail.end))
        return Twins(np.where(found >= 0, found, rows), later & (found >= 0))

    def either(self, values: np.ndarray) -> np.ndarray:
        return np.maximum(values, values[self.twin])

    def chosen(self, preference: np.ndarray | None = None) -> np.ndarray:
        """The row that stands for each place: the preferred twin, else the one in the order of the text."""
        rank = ~self.backward + (0 if preference is None else 2 * preference.astype(int))
        return np.where(rank >= rank[self.twin], np.arange(len(rank)), self.twin)


def undirected(candidates: Candidates, twins: Twins, preference: np.ndarray | None = None) -> Candidates:
    """Twins get the features of both directions, and one becomes a copy of the other, the preferred one."""
    features, forward = candidates.features, twins.chosen()
    both = csr_array(features + features[twins.twin])
    both.data *= np.repeat(
        np.where(twins.twin == np.arange(len(candidates)), 0.5, 0.5**0.5), np.diff(both.indptr)
    ).astype(np.float32)
    original = twins.chosen(preference)[candidates.original].astype(np.int32)
    head, tail = (side.keys[side.of_candidates][forward] for side in (candidates.heads, candidates.tails))
    sentence = candidates.mentions.sentence[original]
    return replace(
        candidates,
        original=original,
        features=both,
        cues=(candidates.cues + candidates.cues[twins.twin]) / 2 * _UNDIRECTED_CUES,
        clauses=candidates.clauses.with_mutual(),
        heads=Groups.of(head, sentence),
        tails=Groups.of(tail, sentence),
        pairs=Groups.of(mix(np.minimum(head, tail), np.maximum(head, tail)), sentence),
        capacity=min(candidates.capacity * len(candidates) / max((~twins.backward).sum(), 1), 1),
    )
