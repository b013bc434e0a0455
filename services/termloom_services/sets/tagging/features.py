"""What a tagger knows of a span: its own words, and its place in the sentence. Features are hashed."""

from dataclasses import dataclass
from itertools import count

import numpy as np
from scipy.sparse import csr_array, hstack, vstack

from termloom_services.arrays.groups import numbered, pair_keys
from termloom_services.arrays.keys import mix, sequence_keys
from termloom_services.arrays.masks import running_total
from termloom_services.arrays.ranges import offsets_of, spread
from termloom_services.corpus.matching import Matches
from termloom_services.sets.profiles.features import letter_grams
from termloom_services.sets.tagging.passage import Joint, Passage, WordShape

_BITS = 20
COLUMNS = 1 << _BITS

_LETTERS = 2  # How far letters and topics count, beside the other features.
_TOPICS = 2.5
_TOPIC_KIND = 3  # After the three roles of letters.
_OUTSIDE = 99  # The tag or shape of what lies beyond the sentence.


@dataclass(frozen=True)
class SpanFeatures:
    """A row for each span. What many share is kept once, as a factor of the matrix."""

    name: np.ndarray  # int32 columns: what the span is like wherever it stands.
    context: np.ndarray  # int32 columns: what this occurrence is like.
    parts: csr_array  # Its spellings, in each of their roles, and its sentence.
    contents: csr_array  # Their columns: letters and words.

    def take(self, rows: np.ndarray) -> "SpanFeatures":
        return SpanFeatures(self.name[rows], self.context[rows], self.parts[rows], self.contents)

    def only_context(self) -> "SpanFeatures":
        return SpanFeatures(self.name[:, :0], self.context, self.parts[:, :0], self.contents[:0])

    def scores(self, weights: np.ndarray) -> np.ndarray:
        own = weights[self.name].sum(axis=1) + weights[self.context].sum(axis=1)
        return own + self.parts @ (self.contents @ weights)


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


def describe(
    passage: Passage,
    spans: Matches,
    namesakes: np.ndarray,
    defined_as: np.ndarray,
    familiar: np.ndarray,
    counts: np.ndarray,
) -> SpanFeatures:
    """`defined_as` tells the short and long forms of a document's abbreviations from other spans.

    `familiar` has each word's id if the corpus has it in several documents, or -1, and `counts` how often.
    """
    start, end, last = spans.start, spans.end, spans.end - 1
    left, far_left, right, far_right = neighbours(passage, spans)
    word = np.append(familiar, -2)
    pos, shape = np.append(passage.pos, _OUTSIDE), np.append(passage.shape, _OUTSIDE)
    joint = np.append(passage.joint, Joint.SENTENCE)
    general = np.ceil(passage.commonness).astype(int)
    frequency = np.log2(counts + 1).astype(int) // 2
    cuts = running_total(passage.may_cut)
    size = np.minimum(cuts[end] - cuts[start], 7)
    several = size > 1

    within, kind = np.append(passage.within_name, False), passage.kind_of(spans)
    entity = kind.astype(int) << 3 | within[start] << 2 | within[end] << 1 | passage.recognised[start]

    owner, inner = spread(start, end)
    # A phrase that its document repeats, and whose words it hardly uses otherwise, is one name.
    repeats = np.bincount(namesakes)[namesakes]
    same_word = numbered(pair_keys(passage.document, passage.word))[1]
    uses = np.bincount(same_word)[same_word]
    repeated = np.digitize(repeats, [2, 3, 6])

    # The small words inside: "of" joins a name, and "after" does not.
    link = np.append(np.flatnonzero(passage.function | (passage.shape == WordShape.SIGN)), len(passage))
    first_link, end_link = np.searchsorted(link, start + 1), np.searchsorted(link, last)
    links = (end_link - first_link).clip(0, 3)

    name = [
        (links, shape[start]),
        (links > 0, word[link[first_link]] * (links > 0)),
        (links > 0, word[link[end_link - 1]] * (links > 0)),
        (repeated, several),
        (defined_as,),
        *((np.digitize(repeats / uses[at], [0.2, 0.5, 0.9]), repeated > 0, several) for at in (start, last)),
        (size,),
        (pos[last], shape[last], general[last].clip(0, 2), several),
        (entity, shape[last], general[last] > 0),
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
        (np.zeros(len(start), int),),
        (
            sequence_keys(
                passage.shape * 4 + passage.joint * ~passage.opens, start, np.minimum(end, start + 4)
            ),
        ),
        (sequence_keys(passage.pos, np.maximum(start, end - 4), end),),
        (entity,),
        (entity, size.clip(0, 3)),
        (passage.kind[start], passage.kind[last]),
        (pos[start], shape[start], several),
        (pos[last], shape[last], several),
        (word[left], word[right]),
    ]
    for own, near, far, tie in (
        (start, left, far_left, joint[start]),
        (last, right, far_right, joint[right]),
    ):
        context += [
            (pos[near], shape[near], tie),
            (shape[near], tie, shape[own]),
            (pos[near], pos[own]),
            (word[near],),
            (word[far],),
            (word[near], word[far]),
            (word[near], shape[far], shape[own]),
        ]
    kinds = count(_TOPIC_KIND + 1)
    hashed = [np.column_stack([columns_for(next(kinds), *one) for one in some]) for some in (name, context)]
    parts, contents = zip(
        _letters(passage, spans, owner, inner), _topics(passage, spans, familiar), strict=True
    )
    return SpanFeatures(hashed[0], hashed[1], hstack(parts, "csr"), vstack(contents, "csr"))


def _topics(passage: Passage, spans: Matches, familiar: np.ndarray) -> tuple[csr_array, csr_array]:
    """The content words of a span's sentence."""
    sentence = np.cumsum(np.diff(passage.sentence, prepend=-1) > 0, dtype=np.int32) - 1
    topical = np.flatnonzero((familiar >= 0) & (passage.shape > WordShape.NUMBER) & ~passage.function)
    sizes = np.bincount(sentence[topical], minlength=sentence.max(initial=0) + 1)
    values = _TOPICS / np.sqrt(sizes[sentence[topical]], dtype=np.float32)
    words = csr_array(
        (values, columns_for(_TOPIC_KIND, familiar[topical]), offsets_of(sizes)), (len(sizes), COLUMNS)
    )
    rows = np.ones(len(spans), np.float32), sentence[spans.start], np.arange(len(spans) + 1)
    return csr_array(rows, (len(spans), len(sizes))), words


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
