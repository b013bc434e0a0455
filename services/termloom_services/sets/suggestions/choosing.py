"""Picks the best groups that repeat no earlier one, and finds which lie under others."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from termloom_services.sets.suggestions.groups import CORE
from termloom_services.sets.suggestions.naming import Namer
from termloom_services.sets.suggestions.pool import Pool
from termloom_services.sets.suggestions.scoring import FEWEST, ClassCandidates

_LEAST_SCORE, _MOST_SHARED = 0.015, 0.26
_VARIANT, _VOTES = 4, 1 / 3  # Members in common, and a share of the variants' scores.
_CALLED = 0.15  # Support: two statements or so.
_SAME_HEAD = 0.5  # "DDL commands" after "SQL commands".
_FAIRLY_TYPICAL, _TYPICAL = 0.8, 1.0


def distinct_groups(pool: Pool, namer: Namer, groups: ClassCandidates) -> Iterator[int]:
    """Maximal marginal relevance: a group loses by being like an earlier one, and by fitting that one's name.

    It is forgiven as far as the text gives it a name and lists of its own.
    """
    names, members = groups.names, groups.members
    score, tightness = groups.score.copy(), groups.tightness.clip(1e-6)
    own_name = groups.firm * np.interp(groups.listed, (0, 0.4), (0.4, 0.8))
    subclass = np.maximum(groups.listed**2 * np.where(names.noun >= 0, 1, 0.7), 0.7 * groups.firm**2)
    nouns, noun = np.unique(names.general, return_inverse=True)
    typical = np.interp(namer.typicality(members, nouns), (_FAIRLY_TYPICAL, _TYPICAL), (0, 1))
    taken, (nearest, under) = np.zeros(len(pool), np.float32), np.zeros((2, len(score)))
    while True:
        left = score * (members @ taken <= _MOST_SHARED) * np.interp(nearest, (0.7, 1.1), (1, 0.2))
        left *= 1 - np.interp(nearest, (0.4, 0.9), (0, 1)) * (1 - own_name)
        left *= 1 - under * (1 - subclass * np.interp(nearest, (0.7, 1), (1, 0)))
        if left[best := int(left.argmax())] < _LEAST_SCORE:
            return
        yield best
        taken[members[[best]].indices] = 1
        cosine = members @ (members[[best]] @ pool.likeness)[0] / np.sqrt(tightness * tightness[best])
        nearest = np.maximum(nearest, cosine)
        under = np.maximum(under, (typical * typical[best]).max(axis=1))  # Both fit one noun.
        subclass *= 1 - 0.7 * typical[best, noun]  # A name that fits this group too is no narrower.
        if (general := names.general[best]) >= 0:
            score[names.general == general] *= _SAME_HEAD
            score[np.isin(names.noun, (names.noun[best], general))] = 0
            called = names.support[:, [general]].toarray()[:, 0] / names.strength.clip(0.1)
            under = np.max([under, called.clip(0, 1), typical[:, noun[best]]], axis=0)
            # Where each group fits the other's name, the two are names of one class: drugs, agents.
            score *= 1 - typical[:, noun[best]] * typical[best, noun]


def agreed_rows(namer: Namer, groups: ClassCandidates, group: int, rows: np.ndarray, noun: int) -> np.ndarray:
    """The group's rows that the text calls by the noun, or that its variants have too."""
    rows, inside = rows[rows >= 0], groups.members.sign()
    weights = groups.score * (inside @ inside[[group]].toarray()[0] >= _VARIANT)
    agreed = (weights @ inside)[rows] >= _VOTES * weights.sum()
    agreed |= noun >= 0 and np.isin(rows, namer.instances[[noun]].indices)
    return rows if agreed[:CORE].all() or agreed.sum() < FEWEST else rows[agreed]


def broader_groups(
    namer: Namer, groups: ClassCandidates, chosen: list[int], kind_of: csr_array
) -> dict[int, int]:
    """For some of the chosen groups, a named one that each lies under.

    Its members must be typical of the other's name, and the text must call some of them so, or call their own
    name so, which `kind_of` tells for each pair of nouns.
    """
    nouns, members = groups.names.noun[chosen], groups.members[chosen]
    named = np.flatnonzero(nouns >= 0)
    called, kind = np.zeros((2, len(chosen), len(chosen)), bool)
    called[:, named] = groups.names.support[chosen][:, nouns[named]].toarray() >= _CALLED
    kind[np.ix_(named, named)] = kind_of[nouns[named]][:, nouns[named]].toarray()
    # Of several, the noun with the most instances is the safest.
    instances = np.append(np.diff(namer.instances.indptr), 0)[nouns]
    fits = namer.typicality(members, nouns) >= np.where(kind, _FAIRLY_TYPICAL, _TYPICAL)
    evidence = instances * (fits & ~kind.T & (kind | called) & (instances > instances[:, None]))
    # Each has more instances than those under it, so there are no cycles.
    return {chosen[row]: chosen[evidence[row].argmax()] for row in np.flatnonzero(evidence.any(axis=1))}
