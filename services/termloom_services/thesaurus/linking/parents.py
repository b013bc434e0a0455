"""Finds the concept of a vocabulary under which a term that it lacks most likely belongs."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.sparse import csr_array

from termloom_services.arrays.groups import best_of, join, pair_keys
from termloom_services.corpus.concepts.hypernyms import HYPERNYMS
from termloom_services.corpus.terms.index import TERMS
from termloom_services.languages.language import Language, get_language
from termloom_services.parts import Model
from termloom_services.sets.profiles.store import PROFILES
from termloom_services.thesaurus.linking.linker import Linker
from termloom_services.thesaurus.linking.stemming import bags_of
from termloom_services.vectors.neighbours import nearest
from termloom_services.vectors.sparse import count_pairs, heaviest
from termloom_services.vectors.sparse_neighbours import pair_dots
from termloom_services.vectors.store import row_products
from termloom_shared.plain import Json

_LEAST_VOTES = 0.5  # Each kind of evidence has one vote to give.
_LEAST_STATED, _SURELY = 0.25, 0.9
_NEIGHBOURS, _SHORTEST_HEAD = 5, 5


def likely_parents(
    model: Model, linker: Linker, groups: Sequence[Sequence[str]], chances: csr_array
) -> list[Json | None]:
    """For each group of names, a `code`, a `name` and the evidence that it comes `via`; or None."""
    if not groups:
        return []
    scheme, senses = linker.scheme, linker.senses.of(groups)
    names = [(row, name) for row, _, sense in senses for name in (*sense.names, *sense.short_forms)]
    ids = model.get(TERMS).ids(linker.words, [name for _, name in names])
    owner, ids = np.array([row for row, _ in names])[ids >= 0], ids[ids >= 0]
    above = _shares(count_pairs(scheme.child, scheme.parent, (len(scheme), len(scheme))))
    close = heaviest(chances.copy(), _NEIGHBOURS)
    votes = {
        "head": heads(linker, names, len(groups)),
        "text": _stated(model, linker, owner, ids, len(groups)),
        "closest": close.sqrt(),
        "siblings": (close @ above).sqrt(),
        "neighbours": _shares(_used_alike(model, linker, owner, ids, chances.shape)) @ above,
    }
    total = sum(votes.values(), csr_array(chances.shape)).tocoo()
    best = best_of(total.row, total.data)
    best = best[total.data[best] >= _LEAST_VOTES]
    parents: list[Json | None] = [None] * len(groups)
    rows, concepts = total.row[best], total.col[best]
    for row, concept, described in zip(rows, concepts, scheme.describe(concepts), strict=True):
        parents[row] = described | {"via": max(votes, key=lambda via: votes[via][row, concept])}
    return parents


def _stated(model: Model, linker: Linker, owner: np.ndarray, ids: np.ndarray, size: int) -> csr_array:
    """The concepts that the text says the terms are a kind of, each by its best statement."""
    stated = model.get(HYPERNYMS)
    name, pair = join(ids, stated.narrower)
    name, pair = (one[stated.chance[pair] >= _LEAST_STATED] for one in (name, pair))
    broader, place = np.unique(stated.broader[pair], return_inverse=True)
    linked = linker.link([[term] for term in model.get(TERMS).term.take(broader).to_pylist()])
    at, concept = (linked[place] >= _SURELY).nonzero()
    row, votes = owner[name[at]], np.sqrt(stated.chance[pair[at]])
    best = best_of(pair_keys(row, concept), votes)
    return csr_array((votes[best], (row[best], concept[best])), (size, len(linker.scheme)))


def heads(linker: Linker, names: Sequence[tuple[int, str]], size: int) -> csr_array:
    """In each of so many rows, the concept that has the longest head of the row's names as a name."""
    shape = size, len(linker.scheme)
    language = get_language(linker.text.language)
    found = [(row, head, len(head) / len(name)) for row, name in names for head in _heads_of(name, language)]
    at, name = linker.index.same_as(bags_of([head for _, head, _ in found], linker.text.language))
    row, share = (np.array([one[column] for one in found])[at] for column in (0, 2))
    best = best_of(row, share + linker.index.exact[name])
    return csr_array((np.sqrt(share[best]), (row[best].astype(int), linker.index.concept[name[best]])), shape)


def _heads_of(name: str, language: Language) -> Iterator[str]:
    """Those of "acute loss of vision" are "loss of vision", "acute loss" and "loss"."""
    words = name.replace("-", " ").split()
    links = language.function_words.get("ADP", frozenset()) | language.genitives
    end = next((at for at, word in enumerate(words) if at and word in links), len(words))
    if language.head_comes_first:
        spans = [(0, stop) for stop in range(1, len(words))]
    else:
        spans = [(start, stop) for start in range(end) for stop in (end, len(words))]
    yield from (" ".join(words[start:stop]) for start, stop in spans if stop - start < len(words))
    if words and language.joins_compounds:  # Nierenversagen
        yield from (words[end - 1][cut:] for cut in range(3, len(words[end - 1]) - _SHORTEST_HEAD + 1))


def _used_alike(
    model: Model, linker: Linker, owner: np.ndarray, ids: np.ndarray, shape: tuple[int, int]
) -> csr_array:
    """The concepts whose names the corpus uses most like the terms."""
    profiles, (known, concept) = model.get(PROFILES), linker.index.terms.T
    found, _ = nearest(profiles.dense[ids], profiles.dense[known], 6 * _NEIGHBOURS)
    name, rank = np.nonzero(found >= 0)
    place = found[name, rank]
    listed = profiles.conjuncts[ids][:, known].nonzero()
    name, place = np.unique(np.array([np.append(name, listed[0]), np.append(place, listed[1])]), axis=1)
    one, other = ids[name], known[place]
    paired, row = np.unique(np.append(one, other), return_inverse=True)
    likeness = pair_dots(profiles.sparse[paired], *row.reshape(2, -1)) + row_products(
        profiles.dense[one], profiles.dense[other]
    )
    likeness = likeness.clip(0) ** 4 * (one != other)
    return heaviest(csr_array((likeness, (owner[name], concept[place])), shape), _NEIGHBOURS)


def _shares(rows: csr_array) -> csr_array:
    """Scaled to sum to 1."""
    return csr_array(rows.multiply(1 / rows.sum(axis=1).clip(1e-9)[:, None]))
