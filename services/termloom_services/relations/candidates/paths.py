"""The cheapest path between the two arguments of each candidate."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from termloom_services.arrays.groups import best_of
from termloom_services.arrays.keys import mix
from termloom_services.arrays.ranges import spread
from termloom_services.corpus.matching import Matches
from termloom_services.relations.candidates.excerpt import Excerpt
from termloom_services.relations.candidates.graph import AND, SAME, SUBJECT, Arcs

MAX_STEPS = 6


def up(role: np.ndarray | np.uint64) -> np.ndarray:
    """The step from a dependent to its governor."""
    return np.where(np.isin(role, (AND, SAME)), role, mix(role, 1))


def down(role: np.ndarray | np.uint64) -> np.ndarray:
    return np.where(np.isin(role, (AND, SAME)), role, mix(role, 2))


@dataclass(frozen=True)
class Paths:
    """The dependency path from head to tail, a row for each candidate."""

    length: np.ndarray  # Steps; MAX_STEPS + 1 where it is longer or there is no parse.
    steps: np.ndarray  # Keys, padded with 0.
    nodes: np.ndarray  # The tokens between the steps, padded with -1.

    def take(self, rows: np.ndarray) -> "Paths":
        return Paths(self.length[rows], self.steps[rows], self.nodes[rows])

    @property
    def last_step(self) -> np.ndarray:
        return self.steps[np.arange(len(self.length)), np.clip(self.length - 1, 0, MAX_STEPS - 1)]


def find_paths(words: Excerpt, arcs: Arcs, heads: Matches, tails: Matches) -> Paths:
    """`heads` and `tails` have a row for each candidate, ordered by head."""
    size = len(words)
    source = np.concatenate([arcs.dependent, arcs.governor])
    target = np.concatenate([arcs.governor, arcs.dependent])
    cost = np.tile(arcs.cost, 2)
    kept = best_of(source * size + target, -cost)
    links, labels = (source * size + target)[kept], np.concatenate([up(arcs.role), down(arcs.role)])[kept]
    graph = csr_array((cost[kept], (source[kept], target[kept])), shape=(size, size))

    trail = _trails(words, graph, heads, tails)
    length = (trail >= 0).sum(axis=1) - 1
    length[length < 0] = MAX_STEPS + 1
    row, step = spread(np.zeros_like(length), np.where(length <= MAX_STEPS, length, 0))
    here, there = trail[row, length[row] - step], trail[row, length[row] - step - 1]
    steps = np.zeros((len(length), MAX_STEPS), np.uint64)
    steps[row, step] = labels[np.searchsorted(links, here * size + there)]
    nodes = np.full((len(length), MAX_STEPS - 1), -1)
    nodes[row[step > 0], step[step > 0] - 1] = here[step > 0]

    # "X, president of Y" says what "X is president of Y" says.
    rows = np.flatnonzero((length > 1) & (length <= MAX_STEPS))
    steps[rows[steps[rows, 0] == SAME], 0] = up(SUBJECT)
    rows = rows[steps[rows, length[rows] - 1] == SAME]
    steps[rows, length[rows] - 1] = down(SUBJECT)
    return Paths(length, steps, nodes)


def _trails(words: Excerpt, graph: csr_array, heads: Matches, tails: Matches) -> np.ndarray:
    """Each path's tokens from tail to head. One search serves a head in every sentence at once."""
    trail = np.full((len(heads), MAX_STEPS + 1), -1)
    sentence = words.sentence[heads.start]
    number = np.cumsum(np.diff(heads.start, prepend=-1) != 0)
    turn = number - number[np.searchsorted(sentence, sentence)]
    order = np.argsort(turn, kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(turn[order])) + 1) if len(order) else ():
        active = np.unique(sentence[rows])
        _, tokens = spread(words.bounds[active], words.bounds[active + 1])
        part = graph[tokens]
        part = csr_array((part.data, np.searchsorted(tokens, part.indices), part.indptr), (len(tokens),) * 2)
        sources = np.searchsorted(tokens, np.unique(spread(heads.start[rows], heads.end[rows])[1]))
        distance, previous, _ = dijkstra(
            part, indices=sources, min_only=True, return_predecessors=True, limit=MAX_STEPS * 1.2
        )
        owner, ends = spread(tails.start[rows], tails.end[rows])
        ends = np.searchsorted(tokens, ends)
        at = ends[best_of(owner, -distance[ends])]
        at[np.isinf(distance[at])] = -1
        for step in range(MAX_STEPS + 1):
            trail[rows, step] = np.where(at >= 0, tokens[at], -1)
            at = np.where(at >= 0, np.maximum(previous[at], -1), -1)
        trail[rows[at >= 0]] = -1
    return trail
