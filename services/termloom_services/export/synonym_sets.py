"""Divides synonym rules among Elasticsearch's sets, which hold 10,000 each.

Each set is a filter of its own, and a filter also reads what the one before it wrote. So two rules stay
together if a term of one is, or is a part of, a term of the other.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import regex

from termloom_services.corpus.concepts.links import engine_words

MOST_RULES = 10_000

_TERM = regex.compile(r"(?:\\.|[^\\,=])+")


def divide_rules(lines: Sequence[str], most: int = MOST_RULES) -> list[list[str]]:
    """Only a group of more than `most` connected rules is cut."""
    if len(lines) <= most:
        return [list(lines)]
    sets: list[list[int]] = []
    for group in sorted(_connected(lines), key=len, reverse=True):
        for start in range(0, len(group), most):
            rules = group[start : start + most]
            if roomy := next((one for one in sets if len(one) + len(rules) <= most), None):
                roomy.extend(rules)
            else:
                sets.append(rules)
    return [[lines[rule] for rule in sorted(one)] for one in sets]


def _connected(lines: Sequence[str]) -> list[list[int]]:
    from scipy.sparse import coo_array, csgraph  # The API seldom needs it.

    terms = [(rule, engine_words(term)) for rule, line in enumerate(lines) for term in _TERM.findall(line)]
    rule_with = {words: rule for rule, words in terms}
    lengths = {len(words) for words in rule_with}
    edges = [
        (rule, rule_with[part])
        for rule, words in terms
        for part in _parts(words, lengths)
        if part in rule_with
    ]
    graph = coo_array((np.ones(len(edges)), np.array(edges, int).reshape(-1, 2).T), (len(lines),) * 2)
    groups = defaultdict(list)
    for rule, group in enumerate(csgraph.connected_components(graph, directed=False)[1].tolist()):
        groups[group].append(rule)
    return list(groups.values())


def _parts(words: tuple[str, ...], lengths: set[int]) -> Iterator[tuple[str, ...]]:
    return (words[start : start + n] for n in lengths if n for start in range(len(words) - n + 1))
