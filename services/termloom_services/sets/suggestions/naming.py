"""Which class noun names a group of terms."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from termloom_services.arrays.groups import best_of
from termloom_services.sets.profiles.store import Profiles
from termloom_services.sets.suggestions.class_nouns import ClassNouns
from termloom_services.sets.suggestions.pool import Pool, usage_of
from termloom_services.vectors.store import unit_rows

_HEAD, _MOSTLY = 0.35, 0.7  # What it is worth beside a statement, and the share of members that it needs.
_COVERED = 0.4  # The share of the members that a name needs some sign for.
_USED_ALIKE, _SAID_ONCE = 0.35, 0.04
_NEEDED_SUPPORT = (0, 0.1, 0.5), (0.7, 0.3, 0.08)  # Cosines of usage, and the support that each needs.
_NEARLY_AS_OFTEN, _NEARLY_AS_ALIKE = 0.5, 0.65
_LOOSE = 0.3
_FEW_INSTANCES, _TINY_POOL = 5, 50


@dataclass(frozen=True)
class ClassNames:
    """An item or a row for each group."""

    support: csr_array  # For each noun: about the share of the members that the text calls so.
    noun: np.ndarray  # The column of the aptest noun, or -1 if none is good enough.
    general: np.ndarray  # The same, or one that it holds: "systems" for "operating systems".
    strength: np.ndarray  # That one's support; half of the best, if none is good enough.


class Namer:
    """A name is said of many members and of terms like them, and is itself used as they are."""

    def __init__(self, profiles: Profiles, pool: Pool, nouns: ClassNouns) -> None:
        self._nouns, self._likeness, self._usage = nouns, pool.likeness, pool.usage
        self.instances = nouns.stated.maximum(0.25 * nouns.headed).T.tocsr()  # Of each noun, in the pool.
        self._own_usage = usage_of(profiles, nouns.ids, pool.ids)
        self._instances_usage = self.instances @ pool.usage / (self.instances.sum(axis=1)[:, None] + 2)
        self._signs = (nouns.stated + nouns.headed + nouns.hinted).sign()
        self._holds = profiles.parts[nouns.ids][:, nouns.ids]
        # "type" is a hint at "data type".
        self._hinted = nouns.hinted.maximum(nouns.hinted @ self._holds.T).minimum(1)

    def name(self, members: csr_array) -> ClassNames:
        """`members` has each group's shares of the pool's rows."""
        nouns, count = self._nouns, members.shape[0]
        # Few members are ever said to be of their class, but a head names it only if nearly all have it.
        headed = members @ nouns.headed
        firm = members @ nouns.stated + _HEAD * (headed * (headed > _MOSTLY)).power(3)
        support = (firm + (members @ self._hinted * firm).sqrt()).tocsr()
        pairs = (support * (members @ self._signs >= _COVERED) * (firm >= _SAID_ONCE)).tocoo()
        group, noun, said = pairs.row, pairs.col, pairs.data
        general, strength = np.full(count, -1), np.zeros(count, np.float32)
        if not len(group):
            return ClassNames(support, general, general, strength)

        usage = unit_rows(members @ self._usage)[group]
        own, of_instances = (
            np.einsum("ij,ij->i", usage, one[noun]).clip(0)
            for one in (self._own_usage, self._instances_usage)
        )
        if members.shape[1] < _TINY_POOL:
            own[:] = 0.25  # Too little text to tell.
        best = best_of(group, said * (own + 0.2) * of_instances)
        strength[group[best]] = support[group[best], noun[best]]
        best = best[strength[group[best]] >= np.interp(own[best], *_NEEDED_SUPPORT)]
        general[group[best]] = noun[best]
        general[self._names_a_part(members, general)] = -1

        names = self._narrowed(firm.tocsr(), general)
        return ClassNames(support, names, general, np.where(names >= 0, strength, strength / 2))

    def nearest(self, members: csr_array) -> np.ndarray:
        """For want of a name: a noun that is said of a member or two, and used as they all are. Else -1."""
        said = (members @ self._nouns.stated).toarray()
        own = unit_rows(members @ self._usage) @ self._own_usage.T
        apt = said * own * (own >= _USED_ALIKE) * (said >= _SAID_ONCE)
        nouns = np.column_stack([np.zeros(len(apt)), apt]).argmax(axis=1) - 1
        return np.where(self._names_a_part(members, nouns), -1, nouns)

    def agreement(self, members: csr_array, nouns: np.ndarray) -> np.ndarray:
        """Of the members that the text calls anything, the share that it calls by each group's noun."""
        agreement, named = np.ones(len(nouns)), np.flatnonzero(nouns >= 0)
        if len(named):
            called = self._nouns.stated.maximum(self._nouns.headed)
            so = (members[named] * called.T.tocsr()[nouns[named]]).sum(axis=1)
            agreement[named] = so / (members[named] @ called.max(axis=1).toarray())
        return agreement

    def typicality(self, members: csr_array, nouns: np.ndarray) -> np.ndarray:
        """How like each noun's instances each group is; 1 if as much as those are like each other.

        It is 0 for the noun -1, and for one with too few instances to tell.
        """
        typical, known = np.zeros((members.shape[0], len(nouns)), np.float32), np.flatnonzero(nouns >= 0)
        instances = self.instances[nouns[known]]
        alike = instances @ self._likeness
        usual = (instances * alike).sum(axis=1) / instances.sum(axis=1).clip(1e-6)
        telling = (np.diff(instances.indptr) > _FEW_INSTANCES) & (usual > 0)
        # Anything is as like the loose instances of "conditions" as those are like each other.
        least = _LOOSE * np.outer((members * (members @ self._likeness)).sum(axis=1), instances.sum(axis=1))
        typical[:, known[telling]] = members @ alike[telling].T / np.maximum(usual, least)[:, telling]
        return typical

    def _narrowed(self, firm: csr_array, general: np.ndarray) -> np.ndarray:
        """Longer nouns, where the text uses them nearly as often: "operating systems" for "systems"."""
        names, named = general.copy(), np.flatnonzero(general >= 0)
        if len(named):
            longer = (firm[named] * self._holds.T.tocsr()[general[named]]).tocoo()
            best = best_of(longer.row, longer.data)
            best = best[longer.data[best] >= _NEARLY_AS_OFTEN * firm[named, general[named]][longer.row[best]]]
            names[named[longer.row[best]]] = longer.col[best]
        return names

    def _names_a_part(self, members: csr_array, nouns: np.ndarray) -> np.ndarray:
        """Whether it is said of a few members that are far more like each other than like the rest."""
        named, partial = np.flatnonzero(nouns >= 0), np.zeros(len(nouns), bool)
        called = members[named].sign() * self.instances[nouns[named]].sign()
        rest, ties = members[named].sign() - called, called @ self._likeness
        some, others = called.sum(axis=1), rest.sum(axis=1)
        within, across = (called * ties).sum(axis=1), (rest * ties).sum(axis=1)
        partial[named] = (some < others) & (across * (some - 1) < _NEARLY_AS_ALIKE * within * others)
        return partial
