"""Groups of terms that may be classes, grown from key terms and from class nouns.

A group is an array of the pool's rows, the likeliest members first, with -1 in place of those that don't fit.
"""

import numpy as np
from scipy.sparse import csr_array

from termloom_services.sets.suggestions.naming import Namer
from termloom_services.sets.suggestions.pool import Pool
from termloom_services.vectors.sparse import count_pairs

CORE = 12  # The members by which a group is judged.
_START, _STEPS = 4, (6, 8, CORE)
_FROM_TERMS, _FROM_NOUNS = 800, 400
_HUB_NEIGHBOURS = 30
_FITTING, _FITTING_LATER = 0.55, 0.7  # Of the first members' likeness to the group.


def grow_groups(pool: Pool, namer: Namer, longest: int) -> np.ndarray:
    """In each step a group becomes the terms that are most like it, and that the text calls by its name.

    The groups of all steps are returned, since a small class is whole after an early one.
    """
    affinity, grown = _affinity(pool), []
    groups = np.vstack([_around_terms(pool), _under_nouns(pool, namer.instances)])
    for size in (*_STEPS, max(longest, 2 * CORE)):
        members = shares(np.unique(np.sort(groups, axis=1), axis=0), len(pool))
        fit, names = members @ affinity, namer.name(members)
        named = np.flatnonzero(names.noun >= 0)
        drawn = namer.instances[names.noun[named]].tocoo()
        pull = np.minimum(names.strength, 0.5) * fit.max(axis=1)
        fit[named[drawn.row], drawn.col] += pull[named[drawn.row]] * drawn.data
        grown.append(groups := _without_misfits(pool, _best(fit, size)))
    del grown[-2]  # The last step's groups begin with nearly the same terms.
    width = groups.shape[1]
    return np.vstack([np.pad(one, ((0, 0), (0, width - one.shape[1])), constant_values=-1) for one in grown])


def shares(groups: np.ndarray, width: int) -> csr_array:
    """A matrix whose product with another takes the mean of each group's rows."""
    number = np.repeat(np.arange(len(groups)), groups.shape[1])
    members = count_pairs(number, groups.ravel(), (len(groups), width))
    members.data /= np.repeat(members.sum(axis=1), np.diff(members.indptr))
    return members


def _without_misfits(pool: Pool, groups: np.ndarray) -> np.ndarray:
    """A class of seven is not filled up with five other terms."""
    first = min(groups.shape[1], CORE) * 2 // 3
    likeness = pool.likeness[groups[:, :, None], groups[:, None, :first]].mean(axis=2)
    needed = np.where(np.arange(groups.shape[1]) < CORE, _FITTING, _FITTING_LATER)
    fits = likeness >= needed * np.median(likeness[:, :first], axis=1, keepdims=True)
    fits[:, 0] = True
    fits[:, CORE:] &= fits[:, :CORE].all(axis=1, keepdims=True)
    return np.where(fits, groups, -1)


def _affinity(pool: Pool) -> np.ndarray:
    """How much each row draws each column into its group. A hub, which is like many terms, would join all."""
    most = min(_HUB_NEIGHBOURS, len(pool))
    closest = np.sort(np.partition(pool.likeness, -most, axis=1)[:, -most:], axis=1)
    affinity = pool.likeness + (0.1 * pool.prior - 0.3 * pool.relational - 0.3 * closest.mean(axis=1))
    affinity[np.diag_indices(len(pool))] += closest[:, -3:].mean(axis=1)
    return affinity


def _around_terms(pool: Pool) -> np.ndarray:
    """Key terms, each with its likest terms, of which those in its lists come first."""
    centres = np.argsort(np.count_nonzero(pool.listed, axis=1) < 2, kind="stable")[:_FROM_TERMS]
    return np.column_stack([centres, _best(pool.likeness[centres] + (pool.listed[centres] > 0), _START - 1)])


def _under_nouns(pool: Pool, instances: csr_array) -> np.ndarray:
    """Of the terms that each class noun is said of, those that are most like the others."""
    mass = instances.sum(axis=1) * (np.diff(instances.indptr) >= 2)
    under = instances[np.argsort(-mass, kind="stable")[: min(_FROM_NOUNS, np.count_nonzero(mass))]]
    return _best((under @ pool.likeness) * (0.1 + under.toarray()), _START)


def _best(values: np.ndarray, most: int) -> np.ndarray:
    """The columns of each row's highest values, the highest first."""
    most = min(most, values.shape[1])
    best = np.argpartition(values, -most, axis=1)[:, -most:]
    return np.take_along_axis(best, np.argsort(-np.take_along_axis(values, best, axis=1), axis=1), axis=1)
