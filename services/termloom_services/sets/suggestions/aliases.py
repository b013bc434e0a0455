"""Keeps a suggested set to one name for each concept."""

from collections.abc import Iterable

import numpy as np

from termloom_services.corpus.concepts.links import NameLinks
from termloom_services.corpus.terms.index import TermIndex
from termloom_services.corpus.words import Words
from termloom_services.sets.profiles.store import Profiles

_LIKELY = 0.5


def find_aliases(words: Words, terms: TermIndex, links: NameLinks) -> np.ndarray:
    """Pairs of terms that likely name one concept: the full name, then the other."""
    likely = links.chance >= _LIKELY
    full, other = (terms.ids(words, names.filter(likely).to_pylist()) for names in (links.full, links.other))
    return np.column_stack([full, other])[(full >= 0) & (other >= 0) & (full != other)]


def distinct_concepts(profiles: Profiles, aliases: np.ndarray, ids: Iterable[int], most: int) -> list[int]:
    """Without an earlier term's aliases, or what holds it or stands inside it: Kant, Immanuel Kant."""
    kept: list[int] = []
    covered: set[int] = set()
    for term in ids:
        if len(kept) < most and term not in covered:
            kept.append(term)
            linked = aliases[(aliases == term).any(axis=1)]
            covered.update([term], aliases[np.isin(aliases, linked).any(axis=1)].ravel().tolist())
            for nested in (profiles.parts, profiles.wholes):
                covered.update(nested.indices[nested.indptr[term] : nested.indptr[term + 1]].tolist())
    return kept
