"""What each token can be in a term, judged by its tag or, where it has none, by its spelling."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termloom_services.annotation import Entity, Pos, Text, Tokens, has_pos
from termloom_services.arrays.keys import column_keys
from termloom_services.arrays.masks import after, before
from termloom_services.arrays.strings import among, encode, regex_mask
from termloom_services.arrays.tallies import Tally, sorted_groups, totals
from termloom_services.corpus.words import FUNCTION_POS
from termloom_services.languages.language import get_language

_FREQUENT_WORDS = 60
_VERBAL_SHARE = 0.3


@dataclass(frozen=True)
class Roles:
    """Masks with a value for each token."""

    opens: np.ndarray  # It is the first of its sentence.
    glued: np.ndarray  # No space parts it from the one before.
    word: np.ndarray  # It has a letter.
    number: np.ndarray  # It has a digit and no letter.
    hyphen: np.ndarray
    possessive: np.ndarray
    function: np.ndarray  # A preposition, article, pronoun or the like.
    stop: np.ndarray  # On the language's stop list, whatever its tag.
    capital: np.ndarray  # It has a capital letter.
    acronym: np.ndarray
    ordinary: np.ndarray  # Its spelling is usually in lower case.
    untagged: np.ndarray  # A word of unknown part of speech that is no function word.
    after_title: np.ndarray  # It starts a name that a noun introduces, as in "President Lincoln".
    counted: np.ndarray  # Its sentence is no repetition.
    frequency: np.ndarray  # Not a mask: how often each spelling occurs.


def count_capitals(tokens: Tokens) -> Tally:
    """For each spelling in lower case: its uses in mid-sentence without a capital, and with one."""
    first = np.bincount(tokens.form[tokens.sentence_starts[:-1]], minlength=len(tokens.forms))
    inside = np.bincount(tokens.form, minlength=len(tokens.forms)) - first
    capital = regex_mask(tokens.forms, r"\p{Lu}")
    return Tally.of(column_keys(pc.utf8_lower(tokens.forms)), (inside * ~capital, inside * capital))


def assign_roles(text: Text, corpus: Sequence[Tally] = ()) -> Roles:
    """`corpus` has the partitions of `count_capitals` for the corpus that the text is a part of."""
    tokens, pos = text.tokens, text.tags.pos
    forms, form = tokens.forms, tokens.form
    opens = np.zeros(len(form) + 1, bool)
    opens[tokens.sentence_starts] = True
    opens = opens[:-1]
    word, capital = regex_mask(forms, r"\pL"), regex_mask(forms, r"\p{Lu}")
    acronym = regex_mask(forms, r"^\p{Lu}\P{Ll}*\p{Lu}\P{Ll}*$")[form]
    frequency, lowered = np.bincount(form, minlength=len(forms)), pc.utf8_lower(forms)
    keys, lower, first = sorted_groups(column_keys(lowered))
    small, large = totals(corpus or [count_capitals(tokens)], keys).T
    ordinary, inside = small > large, np.where(capital, large[lower], small[lower])
    stop = _stop_words(text.language, lowered.take(first), (small + large) * word[first])[lower][form]
    stop &= ~acronym
    closed = has_pos(pos, *FUNCTION_POS) & ~acronym
    mistagged = closed & ~stop & ((inside < 20) & (pc.utf8_length(forms).to_numpy() > 6))[form]
    unknown = ((pos == Pos.UNKNOWN) | mistagged) & word[form]
    function = (closed & ~mistagged) | (unknown & stop)
    glued = (tokens.start == before(tokens.end)) & ~opens
    return Roles(
        opens=opens,
        glued=glued,
        word=word[form],
        number=(regex_mask(forms, r"\pN") & ~word)[form],
        hyphen=regex_mask(forms, "^[-‐‑]$")[form],
        possessive=regex_mask(forms, "^['’]s?$")[form],
        function=function,
        stop=stop,
        capital=capital[form],
        acronym=acronym,
        ordinary=ordinary[lower][form],
        untagged=unknown & ~function & ~_verbal(text, unknown & ~capital[form], frequency),
        after_title=_after_title(text) & capital[form] & ~glued,
        counted=~tokens.per_token(text.repeated),
        frequency=frequency,
    )


def _after_title(text: Text) -> np.ndarray:
    pos, entities = text.tags.pos, text.entities
    person = (entities.kind == Entity.PERSON) & before(has_pos(pos, Pos.NOUN, Pos.PROPN))
    other = before((pos == Pos.NOUN) & (entities.kind == Entity.NONE))
    return entities.begins & (pos == Pos.PROPN) & (person | other)


def _verbal(text: Text, unknown: np.ndarray, frequency: np.ndarray) -> np.ndarray:
    """Untagged words that keep a verb's company: pronouns and auxiliaries before, articles after."""
    forms, form, pos = text.tokens.forms, text.tokens.form, text.tags.pos
    verbal = unknown & (before(has_pos(pos, Pos.AUX, Pos.PRON)) | after(pos == Pos.DET))
    nominal = unknown & before(pos == Pos.DET)
    balance = np.bincount(form[verbal], minlength=len(forms)) - 2 * np.bincount(
        form[nominal], minlength=len(forms)
    )
    # A rare word is like the others with its ending.
    _, ending = encode(pc.utf8_slice_codeunits(forms, -3))
    usual = np.bincount(ending, balance / frequency.clip(1)) / (np.bincount(ending) + 2)
    return unknown & ((balance + 3 * usual[ending]) / (frequency + 3) > _VERBAL_SHARE)[form]


def _stop_words(language: str, spellings: pa.Array, counts: np.ndarray) -> np.ndarray:
    if listed := get_language(language).stop_words:
        return among(spellings, listed)
    frequent = np.zeros(len(counts), bool)  # In any language, the words that are both frequent and short.
    frequent[np.argsort(-counts, kind="stable")[:_FREQUENT_WORDS]] = True
    return frequent & (counts >= 5) & (pc.utf8_length(spellings).to_numpy() <= 4)
