"""Builds the term index: proposes spans, keeps the likely terms, then finds all their occurrences."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termloom_services.annotation import Text
from termloom_services.arrays.groups import commonest
from termloom_services.arrays.keys import sequence_keys
from termloom_services.arrays.masks import running_total
from termloom_services.arrays.ranges import offsets_of, spread
from termloom_services.arrays.strings import encode, fold_all
from termloom_services.corpus.matching import Matches, count_readings, find_readings, in_tokens
from termloom_services.corpus.terms.index import TermIndex
from termloom_services.corpus.terms.names import capitalised, entities, numbered, slashed, titles
from termloom_services.corpus.terms.phrases import noun_phrases
from termloom_services.corpus.terms.proposals import LONGEST, Evidence, Proposals, propose
from termloom_services.corpus.terms.roles import Roles, assign_roles
from termloom_services.corpus.terms.spellings import spellings
from termloom_services.corpus.words import Readings, Words
from termloom_shared.plain import Progress, no_progress

MOST_TERMS = 300_000

# How far one occurrence with each evidence goes to make a term, and to show that it is complete.
_SUPPORT, _WHOLE = np.array(
    [
        {
            Evidence.CORE: (1, 0.5),
            Evidence.PIECE: (0.5, 0.1),
            Evidence.LINKED: (0.5, 0.5),
            Evidence.NAME: (4, 1),
        }.get(evidence, (1, 1))
        for evidence in Evidence
    ],
    np.float32,
).T


@dataclass(frozen=True)
class _Selection:
    """The proposed terms that are kept for the index."""

    start: np.ndarray  # A place of each term in the word stream.
    end: np.ndarray
    evidence: np.ndarray  # A term and Evidence: the sum of its proposals' beliefs.
    whole: np.ndarray  # uint16 a token: a bit for each length of the whole spans that start there.


def index_terms(
    text: Text, words: Words, *, quantifiers: bool = False, progress: Progress = no_progress
) -> TermIndex:
    roles = assign_roles(text)
    progress(1, 4)
    proposals = (_in_whole_words(words, some) for some in _proposals(text, roles, quantifiers))
    chosen = _select(words, _with_closed_brackets(text, proposals), len(roles.word))
    progress(2, 4)
    found, order, matches = _occurrences(text, words, roles, chosen)
    progress(3, 4)
    offsets = np.searchsorted(found.phrase, np.arange(len(order) + 1, dtype=np.int32))
    count = np.diff(offsets).astype(np.int32)
    keys = sequence_keys(words.stream, chosen.start[order], chosen.end[order])
    term, forms = spellings(text.tokens, words, roles, found, keys)

    recognised = found.take(text.tokens.per_token(text.entities.covered)[found.start])
    chances = np.repeat(count[:, None], len(Evidence), axis=1)
    chances[:, Evidence.ENTITY] = np.bincount(recognised.phrase, minlength=len(order)).clip(1)
    evidence = np.minimum(chosen.evidence[order] / chances, 1, dtype=np.float32)
    # Without tags, only recurrence tells a phrase from a chance run of words.
    first = found.take(offsets[:-1])
    guessed = (first.end - first.start > 1) & (roles.untagged[first.start] | roles.untagged[first.end - 1])
    completeness = (evidence * _WHOLE).max(axis=1) * (1 - 0.6 * guessed / count)

    lengths = np.minimum(found.end - found.start, LONGEST + 1).astype(np.uint16)
    return TermIndex(
        term=term,
        forms=forms,
        folded=fold_all(term),
        count=count,
        matches=_with_other_readings(words, term, keys, matches),
        kind=commonest(recognised.phrase, text.entities.kind[recognised.end - 1], len(order)).astype(
            np.uint8
        ),
        completeness=completeness.astype(np.float32),
        evidence=evidence,
        keys=np.sort(keys),
        by_key=np.argsort(keys).astype(np.int32),
        offsets=offsets,
        start=found.start,
        end=found.end,
        whole=(chosen.whole[found.start] >> lengths & 1).astype(bool),
    )


def _proposals(text: Text, roles: Roles, quantifiers: bool) -> Iterator[Proposals]:
    for some in chain(noun_phrases(text, roles, quantifiers=quantifiers), capitalised(text, roles)):
        yield some
        if some.evidence in (Evidence.PHRASE, Evidence.NAME):
            yield from numbered(text, roles, some)
    yield entities(text, roles)
    yield titles(text, roles)
    yield slashed(text, roles)


def _in_whole_words(words: Words, proposals: Proposals) -> Proposals:
    """An analyzer may cut where the matcher does not, as in "C|#" or the "de|le" of "du"."""
    start, end = proposals.start.copy(), proposals.end.copy()
    for bound, step in ((start, -1), (end, 1)):
        active = np.flatnonzero(words.continues.take(bound, mode="wrap"))
        while len(active := active[end[active] - start[active] <= LONGEST]):
            bound[active] += step
            active = active[words.continues.take(bound[active], mode="wrap")]
    return propose(proposals.evidence, start, end, proposals.belief)


def _with_closed_brackets(text: Text, proposals: Iterable[Proposals]) -> list[Proposals]:
    """Tokenizers leave pieces such as "Ca(2" and "DOX)-induced"."""
    opened, closed = (
        pc.count_substring_regex(text.tokens.forms, marks).to_numpy() for marks in (r"[(\[]", r"[)\]]")
    )
    depth = running_total((opened - closed).astype(np.int16)[text.tokens.form])
    return [some.take(depth[some.start] == depth[some.end]) for some in proposals]


def _select(words: Words, proposals: list[Proposals], tokens: int) -> _Selection:
    """Groups the proposals into terms, and keeps the best supported."""
    first_word = offsets_of(np.bincount(words.token, minlength=tokens)).astype(np.int32)
    keys = [sequence_keys(words.stream, first_word[some.start], first_word[some.end]) for some in proposals]
    distinct, indices = encode(pa.array(np.concatenate(keys)))
    numbers = np.split(indices, np.cumsum([len(some) for some in keys])[:-1])
    size = len(distinct)
    del keys
    evidence, whole = np.zeros((size, len(Evidence)), np.float32), np.zeros(tokens, np.uint16)
    start, end = np.zeros((2, size), np.int32)
    for some, number in zip(proposals, numbers, strict=True):
        np.add.at(evidence[:, some.evidence], number, some.belief)
        start[number], end[number] = first_word[some.start], first_word[some.end]
        sure = some.belief * _WHOLE[some.evidence] > 0.5
        whole[some.start[sure]] |= (1 << (some.end - some.start)[sure]).astype(np.uint16)
    support = evidence @ _SUPPORT + 0.5 * (end - start == 1)
    kept = np.flatnonzero((support >= 1) & (end > start))
    kept = np.sort(kept[np.argsort(-(evidence[kept] * _WHOLE).max(axis=1), kind="stable")[:MOST_TERMS]])
    return _Selection(start[kept], end[kept], evidence[kept], whole)


def _occurrences(
    text: Text, words: Words, roles: Roles, chosen: _Selection
) -> tuple[Matches, np.ndarray, np.ndarray]:
    """With the terms renumbered by falling count; then each one's number in `chosen`, and its matches."""
    wanted, size = words.stream[spread(chosen.start, chosen.end)[1]], len(chosen.start)
    readings = Readings(
        np.arange(size), offsets_of(chosen.end - chosen.start), wanted, np.zeros_like(wanted, bool)
    )
    matches, usable, sentence = np.zeros(size, np.int32), [], running_total(roles.opens)[1:]
    for places in find_readings(words, readings):
        matches += np.bincount(places.phrase, minlength=size).astype(np.int32)
        some = in_tokens(words, places).whole_tokens(words)
        # The term "will" does not occur in "it will rain".
        stray = (some.end - some.start == 1) & (roles.function[some.start] | ~roles.word[some.start])
        kept = roles.counted[some.start] & ~stray & (sentence[some.start] == sentence[some.end - 1])
        usable.append(Matches(some.phrase, some.start, some.end).take(kept))
    found = Matches.joined(usable)
    del usable
    offsets = np.searchsorted(found.phrase, np.arange(len(chosen.start) + 1, dtype=np.int32))
    count, start, end = np.diff(offsets), found.start, found.end
    del found
    order = np.argsort(-count, kind="stable")[: np.count_nonzero(count)]
    rank, occurrence = spread(offsets[order], offsets[order + 1])
    return Matches(rank, start[occurrence], end[occurrence]), order, matches[order]


def _with_other_readings(words: Words, term: pa.Array, keys: np.ndarray, matches: np.ndarray) -> np.ndarray:
    """A search for "email" also finds the term "e-mail"."""
    readings = words.read(term.to_pylist(), as_list=False)
    own = readings.keys() == keys[readings.phrase]
    matches = matches * np.bincount(readings.phrase[own], minlength=len(keys))
    return (matches + count_readings(words, readings.take(np.flatnonzero(~own)), len(keys))).astype(np.int32)
