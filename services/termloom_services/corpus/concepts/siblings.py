"""Terms that are listed together are mostly of one kind, so each votes for its own kinds for the others."""

import numpy as np
from scipy.sparse import csr_array

from termloom_services.arrays.groups import ranks
from termloom_services.corpus.concepts.wording import Wording
from termloom_services.corpus.coordination import Lists

_VOTES = 5  # A term's likeliest kinds.
_LEAST_CHANCE = 0.25
_ABSTENTIONS = 2  # Siblings without a kind that each term is taken to have, so that one alone says little.


def listed_together(wording: Wording, ignored: np.ndarray) -> csr_array:
    """The square root of how often two terms are in one list, outside the `ignored` sentences."""
    every = wording.coordination.lists(wording.phrases)
    items = every.items
    kept = (items.phrase >= 0) & wording.roles.counted[items.start]
    kept &= ~np.isin(wording.cues.sentence[items.start], ignored)
    lists = Lists(items.take(kept), every.number[kept])
    first, second = (lists.items.phrase[np.concatenate(side)] for side in zip(*lists.pairs(), strict=True))
    once = csr_array(((first != second).astype(np.float32), (first, second)), (len(wording.terms),) * 2)
    return (once + once.T).sqrt().tocsr()


def sibling_votes(together: csr_array, stated: csr_array) -> tuple[csr_array, csr_array]:
    """By term and kind: the share of its siblings that are of the kind, and their number."""
    pairs = stated.tocoo()
    order = np.lexsort((-pairs.data, pairs.row))
    order = order[(ranks(pairs.row[order]) < _VOTES) & (pairs.data[order] >= _LEAST_CHANCE)]
    likely = csr_array((pairs.data[order], (pairs.row[order], pairs.col[order])), stated.shape)
    shares = together.multiply(1 / (together.sum(axis=1)[:, None] + _ABSTENTIONS)).tocsr()
    return shares @ likely, together.sign() @ likely.sign()
