"""What a tagger knows of a span: its own words, and its place in the sentence. Features are hashed."""

from dataclasses import dataclass
from itertools import count

import numpy as np
from scipy.sparse import csr_array

from termloom_services.arrays.keys import mix, sequence_keys
from termloom_services.arrays.masks import running_total
from termloom_services.arrays.ranges import offsets_of, spread
from termloom_services.corpus.matching import Matches
from termloom_services.sets.profiles.features import letter_grams
from termloom_services.sets.tagging.passage import Joint, Passage

_BITS = 20
COLUMNS = 1 << _BITS

_LETTERS = 2  # How far the letters count, beside the other features.
_OUTSIDE = 99  # The tag or shape of what lies beyond the sentence.


@dataclass(frozen=True)
class SpanFeatures:
    """A row for each span. Those of one word are kept once for its spelling, so the matrix is a product."""

    name: np.ndarray  # int32 columns: what the span is like wherever it stands.
    context: np.ndarray  # int32 columns: what this occurrence is like.
    words: csr_array  # A span's words, in each of their roles.
    letters: csr_array  # From those to the columns.

    def take(self, rows: np.ndarray) -> "SpanFeatures":
        return SpanFeatures(self.name[rows], self.context[rows], self.words[rows], self.letters)

    def scores(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Of the name, and of the context."""
        name = weights[self.name].sum(axis=1) + self.words @ (self.letters @ weights)
        return name, weights[self.context].sum(axis=1)


def columns_for(kind: int, *values: np.ndarray) -> np.ndarray:
    return (mix(kind, *values) >> np.uint64(64 - _BITS)).astype(np.int32)


def neighbours(passage: Passage, spans: Matches) -> list[np.ndarray]:
    """The two words before each span, nearest first, and the two after; -1 beyond the sentence."""
    opens, start, end = np.append(passage.opens, [True, True]), spans.start, spans.end
    left, right = np.where(opens[start], -1, start - 1), np.where(opens[end], -1, end)
    return [
        left,
        np.where((left < 0) | opens[left], -1, start - 2),
        right,
        np.where((right < 0) | opens[end + 1], -1, end + 1),
    ]


def describe(passage: Passage, spans: Matches, familiar: np.ndarray, counts: np.ndarray) -> SpanFeatures:
    """`familiar` has each word's id if the corpus has it elsewhere, or -1; `counts` says how often."""
    start, end, last = spans.start, spans.end, spans.end - 1
    left, far_left, right, far_right = neighbours(passage, spans)
    word = np.append(familiar, -2)
    pos, shape, dep = (np.append(one, _OUTSIDE) for one in (passage.pos, passage.shape, passage.dep))
    joint = np.append(passage.joint, Joint.SENTENCE)
    general = np.ceil(passage.commonness).astype(int)
    frequency = np.log2(counts + 1).astype(int) // 2
    cuts = running_total(passage.may_cut)
    size = np.minimum(cuts[end] - cuts[start], 7)
    several = size > 1

    within, kind = np.append(passage.within_name, False), passage.kind_of(spans)
    entity = kind.astype(int) << 3 | within[start] << 2 | within[end] << 1 | passage.recognised[start]

    parent, (owner, inner) = np.append(passage.parent, -1), spread(start, end)

    def inside(words: np.ndarray, of: np.ndarray | slice = slice(None)) -> np.ndarray:
        return (words >= start[of]) & (words < end[of])

    head = last
    for _ in range(4):
        head = np.where(inside(parent[head]), parent[head], head)
    roots = np.bincount(owner, ~inside(parent[inner], owner) | (parent[inner] == inner), len(start)).clip(
        0, 3
    )

    name = [
        (np.zeros(len(start), int),),
        (size,),
        (passage.keys(start, end) * (np.bincount(owner, familiar[inner] < 0, len(start)) == 0),),
        (word[start],),
        (word[last],),
        (word[start], several),
        (word[last], several),
        (general[start], shape[start], several),
        (general[last], shape[last], several),
        (frequency[start], shape[start], several),
        (frequency[last], shape[last], several),
    ]
    context = [
        (
            sequence_keys(
                passage.shape * 4 + passage.joint * ~passage.opens, start, np.minimum(end, start + 4)
            ),
        ),
        (sequence_keys(passage.pos, np.maximum(start, end - 4), end),),
        (entity,),
        (entity, size.clip(0, 3)),
        (entity, shape[last], general[last] > 0),
        (passage.kind[start], passage.kind[last]),
        (pos[start], shape[start], several),
        (pos[last], shape[last], several),
        (dep[head],),
        (dep[head], word[parent[head]]),
        (roots, inside(parent[left]) * dep[left], several),
        (inside(parent[right]) * dep[right], parent[head] == right),
        (word[left], word[right]),
    ]
    for own, near, far, link in (
        (start, left, far_left, joint[start]),
        (last, right, far_right, joint[right]),
    ):
        context += [
            (pos[near], shape[near], link),
            (shape[near], link, shape[own]),
            (pos[near], pos[own]),
            (word[near],),
            (word[far],),
            (word[near], word[far]),
            (word[near], shape[far], shape[own]),
        ]
    kinds = count(3)
    hashed = [np.column_stack([columns_for(next(kinds), *one) for one in some]) for some in (name, context)]
    return SpanFeatures(hashed[0], hashed[1], *_letters(passage, spans, owner, inner))


def _letters(
    passage: Passage, spans: Matches, owner: np.ndarray, inner: np.ndarray
) -> tuple[csr_array, csr_array]:
    """The letters of a span's last word, of its first, and of all."""
    spelling, grams = map(np.concatenate, zip(*letter_grams(passage.spellings), strict=True))
    order, distinct = np.argsort(spelling, kind="stable"), len(passage.spellings)
    sizes = np.bincount(spelling, minlength=distinct)
    values = np.repeat(_LETTERS / np.sqrt(sizes.clip(1), dtype=np.float32), sizes)
    columns = np.concatenate([columns_for(role, grams[order]) for role in range(3)])
    letters = csr_array((np.tile(values, 3), columns, offsets_of(np.tile(sizes, 3))), (3 * distinct, COLUMNS))

    lengths = spans.end - spans.start
    bounds = offsets_of(lengths + 2)
    role, share = np.empty(bounds[-1], np.int32), np.ones(bounds[-1], np.float32)
    role[bounds[:-1]] = passage.spelling[spans.end - 1]
    role[bounds[:-1] + 1], share[bounds[:-1] + 1] = distinct + passage.spelling[spans.start], lengths > 1
    others = np.arange(len(inner)) + 2 * (owner + 1)
    role[others], share[others] = 2 * distinct + passage.spelling[inner], lengths[owner] ** -0.5
    return csr_array((share, role, bounds), (len(spans), 3 * distinct)), letters
