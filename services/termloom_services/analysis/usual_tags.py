"""Tags for tokens that no analyzer has seen, from those that one has."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termloom_services.analysis.guessing import guess_tags
from termloom_services.annotation import Pos, Tags, Tokens
from termloom_services.arrays.groups import commonest
from termloom_services.arrays.strings import compact, encode, regex_mask, unify

_ENDING_LETTERS = 3


def with_usual_tags(language: str, tokens: Tokens, tags: Tags) -> Tags:
    """A spelling gets its commonest lemma and part of speech. One never tagged is judged by its looks."""
    if tags.covered.all():
        return tags
    if not tags.covered.any():
        return guess_tags(language, tokens)
    covered = tokens.per_token(tags.covered)
    readings = tags.lemma[covered].astype(np.int64) * len(Pos) + tags.pos[covered]
    usual = commonest(tokens.form[covered], readings, len(tokens.forms), default=-1)
    seen = usual >= 0

    lemmas, (of_lemma, form_lemma) = unify([tags.lemmas, tokens.forms])
    form_lemma = form_lemma.copy()
    form_lemma[seen] = of_lemma[usual[seen] // len(Pos)]
    form_pos = (usual % len(Pos)).astype(np.uint8)
    form_pos[~seen] = _by_ending(tokens.forms, form_pos, seen)[~seen]

    lemma, pos = form_lemma[tokens.form], form_pos[tokens.form]
    lemma[covered], pos[covered] = of_lemma[tags.lemma[covered]], tags.pos[covered]
    return Tags(tags.covered, *compact(lemmas, lemma), pos)


def _by_ending(forms: pa.Array, pos: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """The commonest part of speech among tagged spellings of the same shape and, if any, the same ending."""
    shape = regex_mask(forms, r"^\p{Lu}") + 2 * regex_mask(forms, r"\pL") + 4 * regex_mask(forms, r"\pN")
    endings, ending = encode(pc.utf8_slice_codeunits(forms, -_ENDING_LETTERS))
    guess = np.full(len(forms), Pos.UNKNOWN, np.uint8)
    for key in (shape, ending.astype(np.int64) * 8 + shape):
        found = commonest(key[seen], pos[seen], (len(endings) + 1) * 8, default=-1)[key]
        guess[found >= 0] = found[found >= 0]
    return guess
