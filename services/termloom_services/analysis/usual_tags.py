"""Tags for tokens that no analyzer has seen, from those that one has."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termloom_services.analysis.guessing import guess_tags
from termloom_services.annotation import Pos, Tags, Tokens
from termloom_services.arrays.groups import best_of, commonest, positions_in, sorted_distinct
from termloom_services.arrays.keys import column_keys, mixed
from termloom_services.arrays.ranges import spread
from termloom_services.arrays.strings import compact, encode, regex_mask, unify
from termloom_services.arrays.tallies import Tally

_ENDING_LETTERS = 3
_READING_BITS = np.uint64(16)  # The rest of a key is the spelling's, so its readings lie together.


def count_readings(tokens: Tokens, tags: Tags) -> Tally:
    """How often the analyzer gave each spelling each lemma and part of speech."""
    token = np.flatnonzero(tokens.per_token(tags.covered))
    form, lemma, pos = tokens.form[token], tags.lemma[token], tags.pos[token]
    reading = mixed(column_keys(tags.lemmas)[lemma], pos) >> np.uint64(64) - _READING_BITS
    keys = _spelling_keys(tokens.forms)[form] << _READING_BITS | reading
    tally = Tally.of(keys, lemma=lemma, pos=pos)
    labels = pa.table({"lemma": tags.lemmas.take(tally.label("lemma")), "pos": tally.label("pos")})
    return replace(tally, labels=labels)


def with_usual_tags(language: str, tokens: Tokens, tags: Tags, corpus: Sequence[Tally] = ()) -> Tags:
    """A spelling gets its commonest lemma and part of speech. One never tagged is judged by its looks.

    `corpus` has the partitions of `count_readings` for the corpus that the tokens are a part of.
    """
    if tags.covered.all():
        return tags
    keys = _spelling_keys(tokens.forms)
    wanted = sorted_distinct(keys)
    usual = Tally.joined([_commonest(one, wanted) for one in corpus or [count_readings(tokens, tags)]])
    if not len(usual) and not tags.covered.any():
        return guess_tags(language, tokens)
    row = positions_in(usual.keys >> _READING_BITS, keys)
    seen, covered = row >= 0, tokens.per_token(tags.covered)

    lemmas, (of_lemma, form_lemma, of_usual) = unify([tags.lemmas, tokens.forms, usual.label("lemma")])
    form_lemma, form_pos = form_lemma.copy(), np.zeros(len(keys), np.uint8)
    form_lemma[seen], form_pos[seen] = of_usual[row[seen]], usual.numbers("pos")[row[seen]]
    form_pos[~seen] = _by_ending(tokens.forms, form_pos, seen)[~seen]

    lemma, pos = form_lemma[tokens.form], form_pos[tokens.form]
    lemma[covered], pos[covered] = of_lemma[tags.lemma[covered]], tags.pos[covered]
    return Tags(tags.covered, *compact(lemmas, lemma), pos)


def _spelling_keys(forms: pa.Array) -> np.ndarray:
    return column_keys(forms) >> _READING_BITS


def _commonest(readings: Tally, spellings: np.ndarray) -> Tally:
    if len(readings):
        least, most = readings.keys[[0, -1]] >> _READING_BITS
        spellings = spellings[spellings.searchsorted(least) : spellings.searchsorted(most, "right")]
    first = readings.keys.searchsorted(spellings << _READING_BITS)
    last = (spellings + np.uint64(1) << _READING_BITS) - np.uint64(1)
    spelling, row = spread(first, readings.keys.searchsorted(last, "right"))
    return readings.take(row[best_of(spelling, readings.counts[row, 0])])


def _by_ending(forms: pa.Array, pos: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """The commonest part of speech among tagged spellings of the same shape and, if any, the same ending."""
    shape = regex_mask(forms, r"^\p{Lu}") + 2 * regex_mask(forms, r"\pL") + 4 * regex_mask(forms, r"\pN")
    endings, ending = encode(pc.utf8_slice_codeunits(forms, -_ENDING_LETTERS))
    guess = np.full(len(forms), Pos.UNKNOWN, np.uint8)
    for key in (shape, ending.astype(np.int64) * 8 + shape):
        found = commonest(key[seen], pos[seen], (len(endings) + 1) * 8, default=-1)[key]
        guess[found >= 0] = found[found >= 0]
    return guess
