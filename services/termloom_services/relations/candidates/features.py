"""Describes each candidate's path and words as features, whose keys are the same in every corpus."""

from collections.abc import Iterator
from enum import IntEnum

import numpy as np

from termloom_services.annotation import Dep, Pos
from termloom_services.arrays.groups import pair_keys
from termloom_services.arrays.keys import mix, sequence_keys
from termloom_services.arrays.ranges import spread
from termloom_services.corpus.contexts import Contexts
from termloom_services.corpus.matching import Matches
from termloom_services.relations.candidates.excerpt import Excerpt
from termloom_services.relations.candidates.pairs import SHORT_GAP, ArgumentPairs

_KIND_BITS = np.uint64(0x1F)
_AROUND = 10
_NEAR = 4  # Between words count this far from either argument.
_WINDOW, _MARKER_REACH, _ANCESTORS = 3, 5, 4


class FeatureKind(IntEnum):
    """What a feature describes. It is kept in the low bits of the feature's key."""

    PATTERN = 0
    PATH_SHAPE = 1
    PATH_WORD = 2
    PATH_ROLE = 3
    PATH_STEP = 4
    BETWEEN = 5
    BETWEEN_SHAPE = 6
    BETWEEN_WORD = 7
    NEIGHBOUR = 8
    GOVERNOR = 9
    SIBLING = 10
    ORDER = 11
    ARGUMENT_CLASS = 12
    ARGUMENT = 13
    NEARBY_WORD = 14
    ENDING = 15
    WORD = 16  # Wherever it stands, so that what is learned of a word in one place holds in others.
    HEAD_NGRAM = 17
    TAIL_NGRAM = 18
    ARGUMENT_SHAPE = 19
    MARKER = 20  # The preposition or conjunction before an argument.
    WINDOW = 21
    ADJACENT = 22
    PREDICATE = 23  # The words above the path, and their auxiliaries.
    LIST_GOVERNOR = 24


def kind_of(keys: np.ndarray) -> np.ndarray:
    return (keys & _KIND_BITS).astype(np.intp)


def features(
    pairs: ArgumentPairs, head_member: np.ndarray, tail_member: np.ndarray
) -> tuple[np.ndarray, ...]:
    """The row, key and value of each feature. Those of a kind that comes in numbers share one unit."""
    parts = []
    for kind, rows, keys in _features(pairs, head_member, tail_member):
        counts = np.bincount(rows, minlength=len(pairs))[rows]
        parts.append(
            (rows.astype(np.int32), keys & ~_KIND_BITS | np.uint64(kind), (counts**-0.5).astype(np.float32))
        )
    return tuple(np.concatenate(column) for column in zip(*parts, strict=True))


def _features(
    pairs: ArgumentPairs, head_member: np.ndarray, tail_member: np.ndarray
) -> Iterator[tuple[FeatureKind, np.ndarray, np.ndarray]]:
    words, paths, order = pairs.words, pairs.paths, pairs.order
    every = np.arange(len(pairs))

    def single(
        kind: FeatureKind, keys: np.ndarray, where: np.ndarray
    ) -> tuple[FeatureKind, np.ndarray, np.ndarray]:
        return kind, every[where], keys[where]

    yield FeatureKind.ORDER, every, mix(order)

    yield single(FeatureKind.PATTERN, pairs.pattern, pairs.has_path)
    yield single(FeatureKind.PATH_SHAPE, mix(*paths.steps.T), pairs.has_path)
    row, step = np.nonzero(paths.nodes >= 0)
    node = paths.nodes[row, step]
    yield FeatureKind.PATH_WORD, row, words.stem[node]
    yield FeatureKind.WORD, row, words.stem[node]
    yield FeatureKind.PATH_ROLE, row, mix(paths.steps[row, step], words.stem[node])
    yield FeatureKind.PATH_ROLE, row, mix(words.stem[node], paths.steps[row, step + 1], 1)
    compound = words.stem_ending[node] != 0
    yield FeatureKind.ENDING, row[compound], words.stem_ending[node][compound]
    yield single(FeatureKind.PATH_STEP, mix(paths.steps[:, 0], 1), pairs.has_path)
    yield single(FeatureKind.PATH_STEP, mix(paths.last_step, 2), pairs.has_path)
    parents = np.flatnonzero(words.is_content & words.parsed & (words.parent != words.position))
    parents = parents[np.argsort(words.parent[parents], kind="stable")]
    bounds = np.searchsorted(words.parent[parents], np.arange(len(words) + 1))
    owner, at = spread(bounds[node], bounds[node + 1])
    row, sibling = row[owner], parents[at]
    aside = _outside(pairs, row, sibling) & (paths.nodes[row] != sibling[:, None]).all(axis=1)
    yield FeatureKind.SIBLING, row[aside], words.stem[sibling[aside]]

    start, end = pairs.between
    short = pairs.gap <= SHORT_GAP
    yield single(FeatureKind.BETWEEN, pairs.surface_pattern, short)
    yield single(
        FeatureKind.BETWEEN_SHAPE,
        mix(order, sequence_keys(words.word_class, start, np.where(short, end, start))),
        short,
    )
    row, token = spread(start, end)
    near = words.is_content[token] | (token - start[row] < _NEAR) | (end[row] - token <= _NEAR)
    row, token = row[near], token[near]
    yield FeatureKind.BETWEEN_WORD, row, mix(order[row], words.stem[token])
    content = words.is_content[token]
    yield FeatureKind.BETWEEN_WORD, row[content], words.stem[token[content]]
    compound = words.stem_ending[token] != 0
    yield FeatureKind.ENDING, row[compound], mix(order[row], words.stem_ending[token])[compound]

    before, after = words.shifted(words.stem, -1), words.shifted(words.stem, 1)
    for side, (spans, member) in enumerate(((pairs.heads, head_member), (pairs.tails, tail_member))):
        last = spans.end - 1
        yield FeatureKind.ARGUMENT, every, mix(side, member)
        yield FeatureKind.ARGUMENT_CLASS, every, mix(side, words.text.entities.kind[last])
        yield FeatureKind.NEIGHBOUR, every, mix(side, order, before[spans.start], 0)
        yield FeatureKind.NEIGHBOUR, every, mix(side, order, after[last], 1)
        root = Contexts(words.text, words.lemma.take, spans).heads()
        yield single(
            FeatureKind.GOVERNOR,
            mix(side, words.dep[root], words.stem[words.parent[root]]),
            words.parsed[root],
        )

    sentence = words.sentence[pairs.heads.start]
    first = np.minimum(pairs.heads.start, pairs.tails.start)
    last = np.maximum(pairs.heads.end, pairs.tails.end)
    for low, high in ((first - _NEAR, first), (last, last + _NEAR)):
        row, token = spread(
            np.maximum(low, words.bounds[sentence]), np.minimum(high, words.bounds[sentence + 1])
        )
        content = words.is_content[token]
        yield FeatureKind.NEARBY_WORD, row[content], words.stem[token[content]]
    row, token = spread(
        np.maximum(first - _AROUND, words.bounds[sentence]),
        np.minimum(last + _AROUND, words.bounds[sentence + 1]),
    )
    content = words.is_content[token] & _outside(pairs, row, token)
    yield FeatureKind.WORD, row[content], words.stem[token[content]]
    yield from _predicate(pairs)
    for spans, ngram in ((pairs.heads, FeatureKind.HEAD_NGRAM), (pairs.tails, FeatureKind.TAIL_NGRAM)):
        for kind, rows, keys in _argument(words, spans, ngram):
            yield kind, rows, mix(int(ngram), keys)


def _argument(
    words: Excerpt, spans: Matches, ngram: FeatureKind
) -> Iterator[tuple[FeatureKind, np.ndarray, np.ndarray]]:
    """What it is and how it is marked, whatever its partner."""
    every, sentence = np.arange(len(spans)), words.sentence[spans.start]
    low, high = words.bounds[sentence], words.bounds[sentence + 1]
    # A common word says what kind of thing is meant, and so do its compounds. A name does not.
    row, token = spread(spans.start, spans.end)
    common = ~words.is_name[token]
    at, gram = words.ngrams(token[common])
    yield ngram, row[common][at], gram
    yield FeatureKind.ARGUMENT_SHAPE, every, sequence_keys(words.shape, spans.start, spans.end)
    yield FeatureKind.ARGUMENT_SHAPE, every, mix(words.pos[spans.end - 1])

    is_marker = ~words.is_content & words.regex_mask(r"^\pL+$") & (words.pos != Pos.DET)
    marker = np.append(-1, np.maximum.accumulate(np.where(is_marker, words.position, -1)))[spans.start]
    near = marker >= np.maximum(low, spans.start - _MARKER_REACH)
    yield FeatureKind.MARKER, every[near], words.stem[marker[near]]
    yield FeatureKind.ADJACENT, every, mix(words.shifted(words.stem, -1)[spans.start], 0)
    yield FeatureKind.ADJACENT, every, mix(words.shifted(words.stem, 1)[spans.end - 1], 1)
    for after, start in enumerate((spans.start - _WINDOW, spans.end)):
        row, token = spread(np.maximum(start, low), np.minimum(start + _WINDOW, high))
        yield FeatureKind.WINDOW, row, mix(words.stem[token], after)


def _predicate(pairs: ArgumentPairs) -> Iterator[tuple[FeatureKind, np.ndarray, np.ndarray]]:
    """In "the use of X and Y should be avoided", no word on the path says anything."""
    words, governor = pairs.words, pairs.shared_governor
    row = np.flatnonzero(governor >= 0)
    yield FeatureKind.LIST_GOVERNOR, row, words.stem[governor[row]]
    ends = np.column_stack([pairs.heads.end - 1, pairs.tails.end - 1])
    above = [words.parent[ends]]
    for _ in range(_ANCESTORS - 1):
        above.append(words.parent[above[-1]])
    tokens = np.hstack(above)
    tokens = np.hstack([tokens, words.child(words.has_dep(Dep.AUX))[tokens]])
    row, token = np.nonzero(tokens >= 0)[0], tokens[tokens >= 0]
    new = _outside(pairs, row, token) & (pairs.paths.nodes[row] != token[:, None]).all(axis=1)
    found = np.unique(pair_keys(row, token)[new & ~words.is_name[token]])
    yield FeatureKind.PREDICATE, found >> 32, words.stem[found.astype(np.int32)]


def _outside(pairs: ArgumentPairs, row: np.ndarray, token: np.ndarray) -> np.ndarray:
    heads, tails = pairs.heads, pairs.tails
    in_head = (heads.start[row] <= token) & (token < heads.end[row])
    return ~in_head & ((token < tails.start[row]) | (token >= tails.end[row]))
