"""How much speaks for a group of terms being a class that is worth a set."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from termloom_services.sets.suggestions.groups import CORE, shares
from termloom_services.sets.suggestions.naming import ClassNames, Namer
from termloom_services.sets.suggestions.pool import Pool

FEWEST, _ATTESTED = 5, 10  # Members, and occurrences of one.
_WELL_LISTED = 0.6  # As strongly as by one list of two.
_FIRMLY_NAMED, _AGREED, _STATED = 0.5, 0.8, 0.025
_ENDED = (0.8, 1.1), (1.5, 3)  # The next term's likeness over the members', and the weight of size.
_ALIKE_ENOUGH = 0.9  # A quantile. Past it, a large class would lose to its tightest few members.


@dataclass(frozen=True)
class ClassCandidates:
    """An item or a row for each group, as its first members are."""

    members: csr_array  # Shares of the pool's rows.
    names: ClassNames
    firm: np.ndarray  # 0 to 1: how often the text names their class.
    listed: np.ndarray  # 0 to 1: how often it lists them together.
    tightness: np.ndarray  # Their mean likeness.
    score: np.ndarray


def score_groups(pool: Pool, namer: Namer, groups: np.ndarray) -> ClassCandidates:
    core = groups[:, :CORE]
    members, inside, pairs = shares(core, len(pool)), core >= 0, (core[:, :, None], core[:, None, :])
    both, size = inside[:, :, None] & inside[:, None, :], inside.sum(axis=1)
    names, likeness = namer.name(members), pool.likeness[pairs]
    firm = np.minimum(names.strength / _FIRMLY_NAMED, 1)
    closest = np.sort(pool.listed[pairs] * both, axis=2)[:, :, -2:]
    listed = np.minimum(closest / _WELL_LISTED, 1).mean(axis=2).sum(axis=1) / size
    keyness = members @ pool.keyness
    shared_word = ((members @ pool.words.sign()).power(4).sum(axis=1) / 1.5).clip(0, 1)
    # Dense vectors say little in a small corpus, where very high likeness stands in for them.
    usage = np.maximum(pool.usage[core] @ pool.usage[core].transpose(0, 2, 1), (likeness / 5) ** 2)

    # They are alike in two ways, and the text treats them as one class.
    alike = _lower_quartile(likeness, both)
    score = (alike * _lower_quartile(usage, both)) ** 1.25
    score = np.minimum(score, np.quantile(score, _ALIKE_ENOUGH))
    score *= (listed + 0.2) * (names.strength + 0.4)
    score *= np.minimum(namer.agreement(members, names.general) / _AGREED, 1) ** 2
    # They are many, or else the class ends with them, and are well-formed terms of the domain.
    fall = ((members @ pool.likeness) * (members.toarray() == 0)).max(axis=1) / alike.clip(1e-6)
    score *= (size >= FEWEST) * (size / CORE) ** np.interp(fall, *_ENDED)
    score *= keyness**0.25 * np.exp(members @ pool.prior / 2)
    # They are not alike by chance, by their grammar or by a word in common, as "elderly patients" and
    # "young patients" are. Kinds, such as "hash index", are key terms or stand in lists.
    score *= np.max([members @ np.minimum(pool.count / _ATTESTED, 1), 0.8 * listed, 0.8 * firm], axis=0) ** 2
    score *= (1 - members @ pool.relational) ** 3
    score *= 1 - shared_word * np.where(names.noun >= 0, 1 - np.maximum(keyness**2, listed), 1)
    # A class that the text both lists and names needs no more, and may be shorter.
    score = np.maximum(score, _STATED * listed * firm**2 * (names.noun >= 0) * (size >= FEWEST - 1))
    return ClassCandidates(members, names, firm, listed, (likeness * both).sum(axis=(1, 2)) / size**2, score)


def _lower_quartile(values: np.ndarray, among: np.ndarray) -> np.ndarray:
    """Of each group's pairs. Two halves that are unlike each other have a fair mean."""
    among = among & ~np.eye(among.shape[1], dtype=bool)
    ordered = np.sort(np.where(among, values, values.max()).reshape(len(values), -1), axis=1)
    return ordered[np.arange(len(values)), among.sum(axis=(1, 2)) // 4].clip(0)
