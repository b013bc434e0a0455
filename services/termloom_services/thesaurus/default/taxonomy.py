"""The thesaurus's broader and narrower terms: what the text states, and what a term's head says."""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit, logit

from termloom_services.annotation import Pos, has_pos
from termloom_services.arrays.groups import best_of, commonest, pair_keys, positions_in, ranks
from termloom_services.corpus.concepts.hypernyms import Hypernyms
from termloom_services.corpus.terms.index import TermIndex
from termloom_services.results.synonym_ranking import best_first
from termloom_services.results.thesaurus import Headwords, Link, Suggestions
from termloom_services.thesaurus.default.candidates import row_dots, values_at
from termloom_services.thesaurus.default.lexicon import Lexicon, rows_of

NOMINAL = Pos.NOUN, Pos.PROPN, Pos.UNKNOWN

_LIKELY, _POSSIBLE = 0.83, 0.65
_REVIEWABLE = 1000  # Merely possible links are listed until there are this many, so a small corpus has some.
_MOST_BROADER = 3
_SAMPLE = 20  # Occurrences of a term, to find its word in the lexicon.


def stated_broader(lexicon: Lexicon, terms: TermIndex, hypernyms: Hypernyms) -> csr_array:
    """The chance that the column's word is broader than the row's."""
    used = np.union1d(hypernyms.narrower, hypernyms.broader)
    nouns = nouns_of(lexicon, terms, used)
    row, target = (nouns[np.searchsorted(used, side)] for side in (hypernyms.narrower, hypernyms.broader))
    return likeliest_pairs(row, target, hypernyms.chance, len(lexicon.words))


def likeliest_pairs(row: np.ndarray, target: np.ndarray, chance: np.ndarray, size: int) -> csr_array:
    """The best chance of each pair of two words. -1 is no word."""
    known = np.flatnonzero((row >= 0) & (target >= 0) & (row != target))
    known = known[best_of(pair_keys(row[known], target[known]), chance[known])]
    return csr_array((chance[known], (row[known], target[known])), (size, size))


def taxonomy_links(
    stated: csr_array, heads: csr_array, topics: np.ndarray, listed: np.ndarray, limit: int
) -> Suggestions:
    """Among the `listed` words. `heads` marks (term, the shorter term that it ends with)."""
    heads = heads.copy()
    heads.resize(stated.shape)
    row, target = (stated + heads).nonzero()
    row, target = (side[listed[row] & listed[target]] for side in (row, target))
    chance, is_head = values_at(stated, row, target), values_at(heads, row, target) > 0
    chance[is_head] = _of_heads(row[is_head], target[is_head], chance[is_head], topics)
    kept = (chance >= _POSSIBLE) & (is_head | (chance > values_at(stated + heads, target, row)))
    kept &= is_head | (values_at(heads, target, row) == 0)
    least = np.sort(chance[kept & ~is_head])[::-1][:_REVIEWABLE].min(initial=_LIKELY)
    kept &= chance >= np.where(is_head, _LIKELY, least)
    row, target, chance, is_head = row[kept], target[kept], chance[kept], is_head[kept]

    order = best_first(row, chance + is_head)
    up = order[ranks(row[order]) < min(limit, _MOST_BROADER + 1)]
    # Those that only add a modifier come last, as anyone can find them by their spelling.
    down = up[best_first(target[up], chance[up] - is_head[up])]
    down = down[ranks(target[down]) < limit]
    link = np.repeat([Link.BROADER, Link.NARROWER], [len(up), len(down)])
    rows, targets = np.append(row[up], target[down]), np.append(target[up], row[down])
    return Suggestions.guesses(rows, targets, np.append(chance[up], chance[down]), link)


def _of_heads(row: np.ndarray, head: np.ndarray, stated: np.ndarray, topics: np.ndarray) -> np.ndarray:
    """A hot dog is no dog, and is spoken of in other contexts. A head that many terms share is a class."""
    topical, sharers = row_dots(topics, row, head), np.bincount(head)[head]
    odds = 4 * np.minimum(topical, 0.5) + 0.4 * np.log(np.minimum(sharers, 8)) - 0.75
    return expit(odds + np.maximum(0, 1 + logit(stated.clip(0.01, 0.99))))


def nouns_spelt(words: Headwords, terms: TermIndex, ids: np.ndarray) -> np.ndarray:
    """`nouns_of` for terms whose occurrences the lexicon has not seen."""
    rows = rows_of(words, terms.term.take(ids).to_pylist())[0]
    return np.where(has_pos(words.pos[rows], *NOMINAL), rows, -1)


def nouns_of(lexicon: Lexicon, terms: TermIndex, ids: np.ndarray) -> np.ndarray:
    """The noun or name that each term's occurrences are in the lexicon, or -1."""
    found = terms.occurrences(ids, _SAMPLE)
    wanted = np.zeros(len(lexicon.token_word), bool)
    wanted[found.start] = True
    nominal = has_pos(lexicon.words.pos, *NOMINAL)
    nouns = lexicon.occurrences().take(wanted[lexicon.start] & nominal[lexicon.word])
    spans, first = np.unique(pair_keys(nouns.start, nouns.end), return_index=True)
    place = positions_in(spans, pair_keys(found.start, found.end))
    return commonest(found.phrase[place >= 0], nouns.phrase[first[place[place >= 0]]], len(ids), default=-1)
