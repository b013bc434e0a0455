"""What each token can be in a term, judged by its tag or, where it has none, by its spelling."""

from dataclasses import dataclass
from importlib import import_module

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termloom_services.annotation import Entity, Pos, Text
from termloom_services.lookup.strings import spelled
from termloom_services.lookup.words import FUNCTION_POS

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


def assign_roles(text: Text) -> Roles:
    tokens, pos = text.tokens, text.tags.pos
    forms, form = tokens.forms, tokens.form
    opens = np.zeros(len(form) + 1, bool)
    opens[tokens.sentence_starts] = True
    opens = opens[:-1]
    word, capital = spelled(forms, r"\pL"), spelled(forms, r"\p{Lu}")
    acronym = spelled(forms, r"^\p{Lu}\P{Ll}*\p{Lu}\P{Ll}*$")[form]
    lowered = pc.utf8_lower(forms).dictionary_encode()
    lower = lowered.indices.to_numpy()
    frequency = np.bincount(form, minlength=len(forms))
    inside = frequency - np.bincount(form[opens], minlength=len(forms))
    ordinary = np.bincount(lower, inside * ~capital) > np.bincount(lower, inside * capital)
    stop = _stop_words(text.language, lowered.dictionary, np.bincount(lower, inside * word))[lower][form]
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
        number=(spelled(forms, r"\pN") & ~word)[form],
        hyphen=spelled(forms, "^[-‐‑]$")[form],
        possessive=spelled(forms, "^['’]s?$")[form],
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


def has_pos(pos: np.ndarray, *wanted: Pos) -> np.ndarray:
    return np.isin(np.arange(len(Pos)), wanted)[pos]


def before(values: np.ndarray, steps: int = 1) -> np.ndarray:
    """For each token, the value of the one before it."""
    shifted = np.zeros_like(values)
    shifted[steps:] = values[:-steps]
    return shifted


def after(values: np.ndarray, steps: int = 1) -> np.ndarray:
    shifted = np.zeros_like(values)
    shifted[:-steps] = values[steps:]
    return shifted


def running_total(mask: np.ndarray) -> np.ndarray:
    """For each token and for the end, how many of the tokens before it are in the mask."""
    totals = np.zeros(len(mask) + 1, np.int32)
    np.cumsum(mask, out=totals[1:])
    return totals


def runs(member: np.ndarray, breaks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The starts and ends of unbroken runs of members. A token in `breaks` starts a new run."""
    first = member & (breaks | ~before(member))
    last = member & (after(first) | ~after(member))
    return np.flatnonzero(first).astype(np.int32), np.flatnonzero(last).astype(np.int32) + 1


def trimmed(
    start: np.ndarray, end: np.ndarray, may_open: np.ndarray, may_close: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The spans, shortened until they start and end as they may. Some come out empty."""
    start, end = start.copy(), end.copy()
    active = np.flatnonzero(end > start)
    while len(active := active[~may_open[start[active]]]):
        start[active] += 1
        active = active[end[active] > start[active]]
    active = np.flatnonzero(end > start)
    while len(active := active[~may_close[end[active] - 1]]):
        end[active] -= 1
        active = active[end[active] > start[active]]
    return start, end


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
    ending = pc.utf8_slice_codeunits(forms, -3).dictionary_encode().indices.to_numpy()
    usual = np.bincount(ending, balance / frequency.clip(1)) / (np.bincount(ending) + 2)
    return unknown & ((balance + 3 * usual[ending]) / (frequency + 3) > _VERBAL_SHARE)[form]


def _stop_words(language: str, spellings: pa.Array, counts: np.ndarray) -> np.ndarray:
    try:
        listed = import_module(f"spacy.lang.{language}.stop_words").STOP_WORDS
    except ModuleNotFoundError:  # In any language, the words that are both frequent and short.
        frequent = np.zeros(len(counts), bool)
        frequent[np.argsort(-counts)[:_FREQUENT_WORDS]] = True
        return frequent & (counts >= 5) & (pc.utf8_length(spellings).to_numpy() <= 4)
    return pc.is_in(spellings, pa.array(sorted(listed), spellings.type)).to_numpy(zero_copy_only=False)
