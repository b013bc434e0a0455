"""What speaks for each pair of a term and a kind: the text's claims, and the term's siblings."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from termloom_services.arrays.groups import pair_keys, positions_in, ranks
from termloom_services.corpus.concepts.claims import HypernymClaims
from termloom_services.corpus.concepts.siblings import listed_together, sibling_votes
from termloom_services.corpus.concepts.statements import Pattern
from termloom_services.corpus.concepts.wording import Wording

# The log odds of one statement, before its doubts are taken off: a definition, a cue that says "is a kind
# of" outright, and wording that has other uses too.
_ODDS = {
    Pattern.DEFINITION: 1.0,
    **dict.fromkeys((Pattern.SUCH_AS, Pattern.AND_OTHER), 0.5),
    **dict.fromkeys((Pattern.INCLUDING, Pattern.ENUMERATION, Pattern.IS_A, Pattern.IS_THE), -0.5),
    **dict.fromkeys((Pattern.APPOSITION, Pattern.TITLE, Pattern.LABEL), -0.5),
}
_ECHO = -4.0  # Of the other patterns, which mostly mean something else and can only confirm.


@dataclass(frozen=True)
class HypernymEvidence:
    """A row for each pair that is claimed, or that two siblings vote for."""

    narrower: np.ndarray
    broader: np.ndarray
    of_head: np.ndarray  # The row with the broader term's head in its place, which may be this one.
    count: np.ndarray  # The sentences that state it.
    stated: np.ndarray  # The chance that any of them is right.
    reversed: np.ndarray  # The same for the opposite claim.
    echoed: np.ndarray  # A pattern that can only confirm has it.
    vote: np.ndarray  # The share of the term's siblings that are of the kind.
    siblings: np.ndarray  # Their number.


def gather_evidence(wording: Wording, claims: HypernymClaims) -> HypernymEvidence:
    claimed = pair_keys(claims.narrower, claims.broader)
    keys, pair = np.unique(claimed, return_inverse=True)
    stated = csr_array(
        (_stated(claims, pair), (keys >> 32, keys.astype(np.int32))), (len(wording.terms),) * 2
    )
    # A list of examples must not confirm its own claims.
    together = listed_together(wording, claims.sentence[claims.pattern <= Pattern.AND_OTHER])
    votes, voters = sibling_votes(together, stated)
    keys = np.union1d(keys, pair_keys(*(voters > 1).nonzero()))
    keys = keys[keys >> 32 != keys.astype(np.int32)]
    pair, outright = np.searchsorted(keys, claimed), np.isin(claims.pattern, list(_ODDS))
    of_head = np.arange(len(keys))
    of_head[pair] = np.searchsorted(keys, pair_keys(claims.narrower, claims.head))
    sentences = np.unique(pair_keys(pair[outright], claims.sentence[outright])) >> 32

    def by_pair(values: csr_array) -> np.ndarray:
        cells, found = values.tocoo(), np.zeros(len(keys) + 1)
        found[positions_in(keys, pair_keys(cells.row, cells.col))] = cells.data
        return found[:-1]

    return HypernymEvidence(
        narrower=(keys >> 32).astype(np.int32),
        broader=keys.astype(np.int32),
        of_head=of_head,
        count=np.bincount(sentences, minlength=len(keys)).astype(np.int32),
        stated=by_pair(stated),
        reversed=by_pair(stated.T),
        echoed=np.bincount(pair[~outright], minlength=len(keys)) > 0,
        vote=by_pair(votes),
        siblings=by_pair(voters),
    )


def _stated(claims: HypernymClaims, pair: np.ndarray) -> np.ndarray:
    """A pattern's errors recur, so its nth claim of a pair counts 1/n."""
    odds = np.array([_ODDS.get(pattern, _ECHO) for pattern in Pattern])[claims.pattern] - claims.doubts
    weight, group = np.logaddexp(0, odds), pair * len(Pattern) + claims.pattern
    order = np.lexsort((-weight, group))
    return -np.expm1(-np.bincount(pair[order], weight[order] / (1 + ranks(group[order]))))
