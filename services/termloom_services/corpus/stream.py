"""Cuts a whole text into words, and lines them up with its tokens."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa

from termloom_services.annotation import Text, Tokens
from termloom_services.arrays.masks import before
from termloom_services.arrays.ranges import cuts, offsets_of
from termloom_services.arrays.strings import regex_mask, unify
from termloom_services.corpus.splitting import Gap
from termloom_services.corpus.words import split_in
from termloom_shared.plain import Progress

_TOKENS_AT_ONCE = 100_000  # So that the work stays in the processor's cache.


@dataclass(frozen=True)
class WrittenWords:
    """A text's words before they are folded. See `Words` for the columns that it has too."""

    spellings: pa.Array
    spelling: np.ndarray  # int32 a place.
    gap: np.ndarray
    start: np.ndarray
    length: np.ndarray
    token: np.ndarray
    continues: np.ndarray
    last_place: np.ndarray  # int32 a token: its last word, or -1 if that does not lie within it.
    sentence_starts: np.ndarray  # Each sentence's first place, then the number of places.


def written_words(text: Text, progress: Progress) -> WrittenWords:
    tokens, batches, places = text.tokens, list[WrittenWords](), 0
    bounds = cuts(tokens.sentence_starts, _TOKENS_AT_ONCE).tolist()
    for first, end in pairwise(bounds) if len(bounds) > 1 else [(0, 0)]:
        progress(first, bounds[-1])
        batches.append(_batch(text, first, end, places))
        places += len(batches[-1].gap)
    spellings, moves = unify([batch.spellings for batch in batches])
    spelling = np.concatenate([move[batch.spelling] for move, batch in zip(moves, batches, strict=True)])
    names = ("gap", "start", "length", "token", "continues", "last_place")
    columns = {name: np.concatenate([getattr(batch, name) for batch in batches]) for name in names}
    firsts = offsets_of(np.concatenate([np.diff(batch.sentence_starts) for batch in batches]))
    written = WrittenWords(spellings, spelling, **columns, sentence_starts=firsts)
    written.gap[_doubtful_breaks(tokens, written)] = Gap.DOUBTFUL_BREAK
    return written


def _doubtful_breaks(tokens: Tokens, written: WrittenWords) -> np.ndarray:
    """The places where a sentence seems to start, though a name may go on."""
    firsts = written.sentence_starts
    sentence = np.flatnonzero((np.diff(firsts) > 0) & before(np.diff(firsts) > 0))
    sentence = sentence[~np.isin(sentence, tokens.document_starts)]
    place, new_line = firsts[sentence], tokens.opens_block[sentence]

    def fits(pattern: str, *places: np.ndarray) -> np.ndarray:
        return regex_mask(written.spellings, pattern)[written.spelling[np.stack(places)]].all(axis=0)

    # No layout shows that "He moved to New" and "York last year" were one line.
    wrapped = (place - firsts[sentence - 1] > 2) & fits(r"^\p{Lu}\p{Ll}", place - 1, place)
    wrapped &= fits(r"^\p{Ll}", place - 2) | fits(r"^\p{Ll}", (place - 3).clip(0))
    wrapped &= written.start[place] == written.start[place - 1] + written.length[place - 1] + 1
    return place[np.where(new_line, wrapped, fits("^[.!?]$", place - 1))]


def _batch(text: Text, first: int, end: int, first_place: int) -> WrittenWords:
    tokens = text.tokens
    split = split_in(text.language, tokens.sentences[first:end].to_pylist())
    starts = tokens.sentence_starts[first : end + 1]
    some, shift = slice(starts[0], starts[-1]), split.origins - tokens.start[starts[:-1]]
    start, stop = (bound[some] + np.repeat(shift, np.diff(starts)) for bound in (tokens.start, tokens.end))
    token = np.searchsorted(stop, split.start, side="right")

    # One more word at the end, which a token that has none before it gets instead.
    word_start, word_end = np.append(split.start, -1), np.append(split.end, -1)
    at, last = (np.searchsorted(split.start, bound, side="right") - 1 for bound in (start, stop - 1))
    bound = np.append(split.gap == Gap.BOUND, False)
    shares_characters = (start == before(start)) & (np.arange(len(start)) > 0)
    continues = shares_characters | ((start < word_end[at]) & ((start > word_start[at]) | bound[at]))
    within = (word_start[last] >= start) & (word_end[last] <= stop)
    return WrittenWords(
        split.spellings,
        split.spelling,
        split.gap,
        (split.start - np.repeat(shift, np.diff(split.firsts))).astype(np.int32),
        np.minimum(split.end - split.start, 2**16 - 1).astype(np.uint16),
        (token + starts[0]).astype(np.int32),
        continues,
        np.where(within, last + first_place, -1).astype(np.int32),
        split.firsts,
    )
