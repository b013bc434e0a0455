"""Finds the concept of a vocabulary under which a term that it lacks most likely belongs."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.sparse import csr_array

from termloom_services.arrays.groups import best_of, join, pair_keys
from termloom_services.corpus.concepts.hypernyms import HYPERNYMS
from termloom_services.corpus.terms.index import TERMS
from termloom_services.languages.language import Language, get_language
from termloom_services.parts import Model
from termloom_services.sets.profiles.store import profiles_part
from termloom_services.thesaurus.linking.linker import Linker
from termloom_services.thesaurus.linking.stemming import bags_of
from termloom_services.vectors.neighbours import nearest
from termloom_services.vectors.sparse import count_pairs, heaviest
from termloom_services.vectors.sparse_neighbours import pair_dots
from termloom_services.vectors.store import row_products
from termloom_shared.plain import Json

# What each kind of evidence gives a concept at most.
VOTES = {"head": 1.0, "text": 1.0, "closest": 0.5, "spelling": 1.0, "neighbours": 0.5}
LEAST_VOTES = 0.4
_NEIGHBOURS, _SHORTEST_HEAD = 5, 5


def likely_parents(
    model: Model, linker: Linker, groups: Sequence[Sequence[str]], chances: csr_array
) -> list[Json | None]:
    """For each group of names, a `code`, a `name` and the evidence that it comes `via`; or None."""
    if not groups:
        return []
    votes = {via: VOTES[via] * cells for via, cells in _evidence(model, linker, groups, chances).items()}
    total = sum(votes.values(), csr_array(chances.shape)).tocoo()
    best = best_of(total.row, total.data)
    best = best[total.data[best] >= LEAST_VOTES]
    parents: list[Json | None] = [None] * len(groups)
    rows, concepts = total.row[best], total.col[best]
    for row, concept, described in zip(rows, concepts, linker.scheme.describe(concepts), strict=True):
        parents[row] = described | {"via": max(votes, key=lambda via: votes[via][row, concept])}
    return parents


def _evidence(
    model: Model, linker: Linker, groups: Sequence[Sequence[str]], chances: csr_array
) -> dict[str, csr_array]:
    """Under "closest" are the concepts that it nearly links to, and under "spelling" their parents."""
    scheme, terms = linker.scheme, model.get(TERMS)
    names = [
        (row, name)
        for row, _, sense in linker.senses.of(groups)
        for name in (*sense.names, *sense.short_forms)
    ]
    owner, ids = (
        np.array([row for row, _ in names], int),
        terms.ids(linker.words, [name for _, name in names]),
    )
    above = _shares(count_pairs(scheme.child, scheme.parent, (len(scheme), len(scheme))))

    def linked(row: np.ndarray, term: np.ndarray, weight: np.ndarray) -> csr_array:
        distinct, column = np.unique(term, return_inverse=True)
        weights = csr_array((weight, (row, column)), (len(groups), len(distinct)))
        return weights @ linker.link([[name] for name in terms.term.take(distinct).to_pylist()])

    stated = model.get(HYPERNYMS)
    name, pair = join(ids, stated.narrower)
    close = heaviest(chances.copy(), _NEIGHBOURS)
    return {
        "head": _heads(linker, names, chances.shape),
        "text": linked(owner[name], stated.broader[pair], np.sqrt(stated.chance[pair])).minimum(1),
        "spelling": (close @ above).sqrt(),
        "closest": close.sqrt(),
        "neighbours": _shares(_used_alike(model, linker, owner[ids >= 0], ids[ids >= 0], chances.shape))
        @ above,
    }


def _heads(linker: Linker, names: Sequence[tuple[int, str]], shape: tuple[int, int]) -> csr_array:
    """The concept that the longest head of one of a group's names is a name of."""
    language = get_language(linker.text.language)
    heads = [(row, head, len(head) / len(name)) for row, name in names for head in _heads_of(name, language)]
    at, name = linker.index.same_as(bags_of([head for _, head, _ in heads], linker.text.language))
    row, share = (np.array([one[column] for one in heads])[at] for column in (0, 2))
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
    terms, profiles, mentions = (
        model.get(TERMS),
        model.get(profiles_part(model.settings)),
        linker.index.mentions,
    )
    first = terms.offsets[:-1].clip(max=len(terms.start) - 1)
    known, mention = join(
        pair_keys(terms.start[first], terms.end[first]), pair_keys(mentions.start, mentions.end)
    )
    found, _ = nearest(profiles.dense[ids], profiles.dense[known], 6 * _NEIGHBOURS)
    name, rank = np.nonzero(found >= 0)
    place = found[name, rank]
    listed = profiles.conjuncts[ids][:, known].nonzero()
    name, place = np.unique(np.array([np.append(name, listed[0]), np.append(place, listed[1])]), axis=1)
    one, other = ids[name], known[place]
    likeness = pair_dots(profiles.sparse, one, other) + row_products(
        profiles.dense[one], profiles.dense[other]
    )
    likeness = likeness.clip(0) ** 4 * (one != other)
    return heaviest(csr_array((likeness, (owner[name], mentions.phrase[mention[place]])), shape), _NEIGHBOURS)


def _shares(rows: csr_array) -> csr_array:
    """Scaled to sum to 1."""
    return csr_array(rows.multiply(1 / rows.sum(axis=1).clip(1e-9)[:, None]))
