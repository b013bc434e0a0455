"""Terms that the text ties together: in lists ("X, Y and Z"), as abbreviations ("X (Y)"), and as parts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from termloom_services.annotation import Text
from termloom_services.arrays.groups import shared_positions
from termloom_services.arrays.keys import sequence_keys
from termloom_services.arrays.lazy import between
from termloom_services.arrays.postings import Directory, Postings
from termloom_services.arrays.ranges import offsets_of, spread
from termloom_services.arrays.strings import regex_mask
from termloom_services.corpus.abbreviations import HAS_CAPITALS
from termloom_services.corpus.coordination import Coordination
from termloom_services.corpus.matching import Matches
from termloom_services.corpus.terms.index import TermIndex
from termloom_services.corpus.terms.occurrences import SpanPostings
from termloom_services.corpus.terms.proposals import LONGEST
from termloom_services.corpus.words import Words
from termloom_services.vectors.sparse import heaviest

_MOST_CONJUNCTS = 64


@dataclass(frozen=True)
class ConjunctPostings(Postings):
    """For the key of a term, those that one text lists it with. A short list ties more than a long one."""

    other: np.ndarray
    strength: np.ndarray


@dataclass(frozen=True)
class TieRows:
    """A row for each of some terms, and a column for each term of the index."""

    conjuncts: csr_array  # The terms that it is listed with.
    parts: csr_array  # The terms that it contains.


@dataclass(frozen=True)
class Ties(TieRows):
    """For all terms."""

    wholes: csr_array  # The terms that contain it.
    long_forms: csr_array  # Those that it abbreviates, with shares that sum to 1.


def find_conjuncts(text: Text, found: SpanPostings) -> ConjunctPostings:
    """`found` has the occurrences of the text's terms."""
    term = np.repeat(np.arange(len(found.keys), dtype=np.int32), np.diff(found.offsets))
    lists = Coordination(text).lists(Matches(term, found.start, found.end).take(found.value).longest())
    term, strength = lists.items.phrase, lists.size.astype(np.float32) ** -0.5
    first, second = map(np.concatenate, zip(*lists.pairs(), strict=True))
    differ = term[first] != term[second]
    first, second = first[differ], second[differ]
    ties = csr_array((strength[first], (term[first], term[second])), (len(found.keys),) * 2)
    ties += ties.T
    keys = np.repeat(found.keys, np.diff(ties.indptr))
    return ConjunctPostings(*Postings.bounds(keys), found.keys[ties.indices], ties.data)


def conjunct_checksums(listed: Sequence[ConjunctPostings], keys: np.ndarray) -> np.ndarray:
    """For each of the sorted keys, a number that changes with the terms that it is listed with."""
    sums = np.zeros(len(keys), np.uint64)
    for one in listed:
        asked, row = shared_positions(keys, one.keys)
        running = offsets_of(one.other, np.uint64)
        sums[asked] += running[one.offsets[row + 1]] - running[one.offsets[row]]
    return sums


def tie_rows(words: Words, terms: TermIndex, listed: Sequence[ConjunctPostings], ids: np.ndarray) -> TieRows:
    directory = Directory(listed)
    runs = directory.runs(terms.key[ids])
    other, strength = (
        terms.ids_of_keys(runs.of(directory.column("other"))),
        runs.of(directory.column("strength")),
    )
    at = runs.owners()[other >= 0], other[other >= 0].astype(np.int32)
    conjuncts = csr_array((strength[other >= 0], at), (len(ids), len(terms))).log1p()
    return TieRows(heaviest(conjuncts, _MOST_CONJUNCTS), _containment(words, terms, ids))


def renumbered(rows: TieRows, earlier: np.ndarray, kept: np.ndarray) -> TieRows:
    """The rows of the terms `kept`, for an index whose terms had the ids `earlier`; -1 is for a new one."""
    known = np.flatnonzero(earlier >= 0).astype(np.int32)
    new_id = np.full(rows.parts.shape[1], -1, np.int32)
    new_id[earlier[known]] = known

    def moved(matrix: csr_array) -> csr_array:
        some = matrix[earlier[kept]]
        columns = new_id[some.indices]
        offsets = offsets_of(columns >= 0, np.int32)[some.indptr]
        return csr_array((some.data[columns >= 0], columns[columns >= 0], offsets), (len(kept), len(earlier)))

    return TieRows(moved(rows.conjuncts), moved(rows.parts))


def long_forms(words: Words, terms: TermIndex, shorts: list[str], longs: list[str]) -> csr_array:
    """For each abbreviation that the text defines, a share for each term that it stands for."""
    pairs = terms.ids(words, shorts + longs).reshape(2, -1).T
    pairs = np.unique(pairs[(pairs >= 0).all(axis=1) & (pairs[:, 0] != pairs[:, 1])], axis=0)
    pairs = pairs[regex_mask(terms.term.take(pairs[:, 0]), HAS_CAPITALS)]
    shares = 1 / np.bincount(pairs[:, 0])[pairs[:, 0]]
    return csr_array((shares.astype(np.float32), pairs.T.astype(np.int32)), (len(terms), len(terms)))


def _containment(words: Words, terms: TermIndex, ids: np.ndarray) -> csr_array:
    sample = terms.occurrences(ids, 1)
    whole, token = spread(sample.start, sample.end)
    bounds = words.places_of(sample.start), words.places_of(sample.end)
    stream, shift = (
        between(words.stream, *bounds),
        (offsets_of(bounds[1] - bounds[0])[:-1] - bounds[0])[whole],
    )
    first, last = words.places_of(token) + shift, words.places_of(token + 1) + shift
    item, pairs = np.arange(len(token)), []
    for extra in range(LONGEST):
        item = item[token[item] + extra < sample.end[whole[item]]]
        part = terms.ids_of_keys(sequence_keys(stream, first[item], last[item + extra]))
        pairs.append(np.array([whole[item], part], np.int32)[:, (part >= 0) & (part != ids[whole[item]])])
    rows, columns = np.hstack(pairs)
    return csr_array((np.ones(len(rows), bool), (rows, columns)), (len(ids), len(terms)))
