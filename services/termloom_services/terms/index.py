"""Builds the term index: proposes spans, keeps the likely terms, then finds all their occurrences."""

from collections.abc import Iterator
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termloom_services.annotation import Text
from termloom_services.lookup.matching import Matches, find_sequences
from termloom_services.lookup.ranges import commonest, offsets_of, spread
from termloom_services.lookup.terms import TermIndex
from termloom_services.lookup.words import Words, sequence_keys
from termloom_services.terms.names import capitalised, entities, numbered, titles
from termloom_services.terms.phrases import noun_phrases
from termloom_services.terms.proposals import Evidence, Proposals
from termloom_services.terms.roles import Roles, assign_roles
from termloom_services.terms.spellings import spellings
from termloom_shared.plain import Progress, no_progress

MOST_TERMS = 300_000

# How far one occurrence of each kind goes to make a term, and to show that it is complete.
_SUPPORT = np.array([1, 1, 0.5, 0.5, 4, 1, 1], np.float32)
_WHOLE = np.array([1, 0.5, 0.1, 0.5, 1, 1, 1], np.float32)


def index_terms(
    text: Text, words: Words, *, quantifiers: bool = False, progress: Progress = no_progress
) -> TermIndex:
    roles = assign_roles(text)
    proposals = list(_proposals(text, roles, quantifiers))
    progress(1, 4)
    first_word = offsets_of(np.bincount(words.token, minlength=len(roles.word))).astype(np.int32)
    start, end, evidence = _select(proposals, words, first_word, roles)
    progress(2, 4)
    found = find_sequences(text.tokens, words, words.stream[spread(start, end)[1]], offsets_of(end - start))
    found = found.take(_nominal(roles, found))
    progress(3, 4)
    count = np.bincount(found.phrase, minlength=len(start))
    order = np.argsort(-count, kind="stable")[: np.count_nonzero(count)]
    offsets = offsets_of(count)
    rank, occurrence = spread(offsets[order], offsets[order + 1])
    found = Matches(rank, found.start[occurrence], found.end[occurrence])
    count = count[order].astype(np.int32)
    evidence = np.minimum(evidence[order] / count[:, None], 1).astype(np.float32)
    keys = sequence_keys(words.stream, start[order], end[order])
    term, forms = spellings(text.tokens, roles, found, len(order))
    return TermIndex(
        term=term,
        forms=forms,
        folded=pc.utf8_lower(term),
        count=count,
        kind=commonest(rank, text.entities.kind[found.end - 1], len(order)).astype(np.uint8),
        completeness=(evidence * _WHOLE).max(axis=1, initial=0),
        evidence=evidence,
        keys=np.sort(keys),
        by_key=np.argsort(keys).astype(np.int32),
        offsets=offsets_of(count),
        start=found.start,
        end=found.end,
        whole=_whole(proposals, found, len(roles.word)),
    )


def _proposals(text: Text, roles: Roles, quantifiers: bool) -> Iterator[Proposals]:
    for some in chain(noun_phrases(text, roles, quantifiers=quantifiers), capitalised(text, roles)):
        yield some
        if some.evidence in (Evidence.PHRASE, Evidence.NAME):
            yield from numbered(text, roles, some)
    yield entities(text, roles)
    yield titles(text, roles)


def _select(
    proposals: list[Proposals], words: Words, first_word: np.ndarray, roles: Roles
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The best supported terms: one place of each in the word stream, and its evidence by kind."""
    start = first_word[np.concatenate([some.start for some in proposals])]
    end = first_word[np.concatenate([some.end for some in proposals])]
    encoded = pa.array(sequence_keys(words.stream, start, end)).dictionary_encode()
    candidate, size = encoded.indices.to_numpy(), len(encoded.dictionary)
    evidence = np.zeros((size, len(Evidence)), np.float32)
    bounds = offsets_of(np.array([len(some.start) for some in proposals]))
    for some, numbers in zip(proposals, np.split(candidate, bounds[1:-1]), strict=True):
        evidence[:, some.evidence] += np.bincount(numbers, some.belief, size)
    sample = np.zeros(size, np.int64)
    sample[candidate] = np.arange(len(candidate))
    start, end = start[sample], end[sample]
    support = evidence @ _SUPPORT
    support[(end - start == 1) & (support > 0)] += 0.5
    kept = np.flatnonzero((support >= 1) & (end > start))
    kept = np.sort(kept[np.argsort(-(evidence[kept] * _WHOLE).max(axis=1), kind="stable")[:MOST_TERMS]])
    return start[kept], end[kept], evidence[kept]


def _nominal(roles: Roles, found: Matches) -> np.ndarray:
    """The term "US" does not occur in "give us time"."""
    alone = found.end - found.start == 1
    return roles.counted[found.start] & ~(alone & (roles.function | ~roles.word)[found.start])


def _whole(proposals: list[Proposals], found: Matches, tokens: int) -> np.ndarray:
    lengths = np.zeros(tokens, np.uint16)  # A bit for each length of the whole spans that start here.
    for some in proposals:
        sure = some.belief * _WHOLE[some.evidence] > 0.5
        lengths[some.start[sure]] |= (1 << (some.end - some.start)[sure]).astype(np.uint16)
    return (lengths[found.start] >> np.minimum(found.end - found.start, 15) & 1).astype(bool)
