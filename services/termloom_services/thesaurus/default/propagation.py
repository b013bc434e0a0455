"""What the synonyms of some names say about those of others."""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit, logit

from termloom_services.arrays.groups import best_of, join
from termloom_services.results.thesaurus import Link, Suggestions, SynonymCandidates
from termloom_services.thesaurus.default.candidates import sides, undirected
from termloom_services.vectors.sparse_neighbours import pair_dots

_PASSED_ON = 0.05  # A less likely pair says nothing of any other.


def mutual_neighbours(rows: np.ndarray, others: np.ndarray, odds: np.ndarray, size: int) -> np.ndarray:
    """How far the two words of each pair have the same other synonyms, from 0 to 1."""
    chance = expit(odds)
    kept = chance >= _PASSED_ON
    upper = csr_array((chance[kept], (rows[kept], others[kept])), (size, size))
    graph = (upper + upper.T).tocsr()
    strength = np.sqrt(graph.power(2).sum(axis=1) + 0.1)
    return pair_dots(graph, rows, others) / (strength[rows] * strength[others])


def through_links(guesses: SynonymCandidates, links: Suggestions, size: int) -> SynonymCandidates:
    """A short form or other spelling shares the guesses of its full form, and the reverse.

    `links` lead from the full form to the other. A short form of several meanings only takes a share of each.
    """
    meanings = np.bincount(links.target, minlength=size)
    share = links.score / meanings[links.target]
    # Each name with each concept that it may stand for. A concept is the row of its full form.
    only = (meanings[links.target] == 1) & (meanings[links.row] == 0) & (links.score >= 0.8)
    concept = np.arange(size, dtype=np.int32)
    concept[links.target[only]] = links.row[only]
    full = np.flatnonzero(concept == np.arange(size))
    name, of = np.append(full, links.target), np.append(full, concept[links.row])
    share = np.append(np.ones(len(full), np.float32), share)

    source = np.flatnonzero(guesses.odds >= logit(_PASSED_ON))
    between = undirected(concept[guesses.first[source]], concept[guesses.second[source]])
    best = best_of(between, guesses.odds[source])
    source, (one, other) = source[best], sides(between[best])
    source, one, other = (column[one != other] for column in (source, one, other))
    pair, first = join(one, of)
    step, second = join(other[pair], of)
    source, first = source[pair[step]], first[step]
    odds = logit(expit(guesses.odds[source]).clip(max=0.999) * share[first] * share[second])

    keys = np.append(undirected(guesses.first, guesses.second), undirected(name[first], name[second]))
    odds, source = np.append(guesses.odds, odds), np.append(np.arange(len(guesses.odds)), source)
    best = best_of(keys, odds)
    best = best[np.not_equal(*sides(keys[best]))]
    own = guesses.find(*sides(keys[best]))
    link = np.append(guesses.link, np.uint8(Link.SYNONYM))[own]
    return SynonymCandidates(
        *sides(keys[best]), link, odds[best].astype(np.float32), guesses.clues[source[best]]
    )


def among_links(links: Suggestions) -> Suggestions:
    """The other names of one full form are synonyms of each other: DOX and DXR. Each pair comes both ways."""
    one, other = join(links.row, links.row)
    one, other = one[one != other], other[one != other]
    score = links.score[one] * links.score[other]
    found = Suggestions.guesses(
        links.target[one], links.target[other], score, np.full(len(one), Link.SYNONYM)
    )
    found.doubt[:] = np.maximum(links.doubt[one], links.doubt[other])
    return found.take(np.argsort(-score, kind="stable"))
