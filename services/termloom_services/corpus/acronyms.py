"""Tells an acronym from the ordinary word that is spelt like it: AIDS from aids, WHO from who.

Only ordinary words have such a twin. DNA and dna are one word, and so are PARIS and Paris.
"""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termloom_services.analysis.lemmas import are_common_words
from termloom_services.annotation import Pos, Text, Tokens, has_pos
from termloom_services.arrays.groups import numbered, pair_keys
from termloom_services.arrays.masks import count_within, runs
from termloom_services.arrays.ranges import spread
from termloom_services.arrays.strings import regex_mask
from termloom_services.corpus.splitting import Gap
from termloom_services.corpus.stream import WrittenWords
from termloom_services.corpus.words import FUNCTION_POS
from termloom_shared.spelling import LONGEST_ACRONYM

# Initials seldom have accents, so IŞIK is a word in capitals.
_SHORT_WORD = rf"^([a-z]|[^\PL\p{{Latin}}]){{2,{LONGEST_ACRONYM}}}$"


class CaseCounts(NamedTuple):
    """How running text, which leaves out headings in capitals, writes each folded spelling. They add up."""

    upper: np.ndarray
    other: np.ndarray
    small: np.ndarray
    initial: np.ndarray  # In mid-sentence: with a capital initial, less without.
    proper: np.ndarray  # Tagged as a name.
    function: np.ndarray
    short: np.ndarray  # Above 0 if it has no more than two letters.

    @property
    def is_name(self) -> np.ndarray:
        is_name = (self.initial > 1) | (2 * self.proper > self.other + 2)
        # Beside "ms" and many an "MS", no "Ms" makes the three one name.
        is_name &= ~((self.small > 0) & (self.upper > np.maximum(1, self.other / 4)))
        return is_name & (self.short == 0)


def in_headings(language: str, written: WrittenWords, folded: pa.Array, number: np.ndarray) -> np.ndarray:
    """The places in sentences that are all in capitals, and in runs of ordinary words in capitals.

    `number` is each written spelling's position in `folded`.
    """
    spellings, spelling, firsts = written.spellings, written.spelling, written.sentence_starts
    small = regex_mask(spellings, r"[\p{Ll}\p{Lo}]")
    heading = np.repeat(count_within(small[spelling], firsts[:-1], firsts[1:]) == 0, np.diff(firsts))
    upper = regex_mask(spellings, r"^\p{Lu}") & ~small
    start, end = runs(upper[spelling], written.gap != Gap.OPEN)
    run, place = spread(start, end)
    # SEVERE PAIN and DO NOT EAT are such runs, but RGB LED TV and SAMSUNG LED are none.
    seen, word = np.unique(number[spelling[place]], return_inverse=True)
    ordinary = are_common_words(language, folded.take(seen).to_pylist())
    ordinary |= np.isin(seen, number[regex_mask(spellings, r"^\p{Ll}")])
    weight = ordinary[word] * np.where(written.length[place] > LONGEST_ACRONYM, 3, 1)
    heading[place[(np.bincount(run, weight, len(start)) >= 3)[run]]] = True
    return heading


def count_cases(
    text: Text, written: WrittenWords, heading: np.ndarray, folded: np.ndarray, size: int
) -> CaseCounts:
    """`folded` is the number of each of the written spellings, of `size` in all."""

    def uses(places: np.ndarray) -> np.ndarray:
        return np.bincount(written.spelling[places], minlength=len(folded))

    def total(counts: np.ndarray) -> np.ndarray:
        return np.bincount(folded, counts, size)

    # A long word in capitals has made itself a heading, but still shows how it is written.
    upper = regex_mask(written.spellings, r"^\P{Ll}*\p{Lu}\P{Ll}*$|^\p{Lu}{2,}s$")
    long = pc.utf8_length(written.spellings).to_numpy() > LONGEST_ACRONYM + 1
    running = np.where(long, uses(np.ones(len(heading), bool)), uses(~heading))
    inside = ~heading
    inside[written.sentence_starts[written.sentence_starts < len(inside)]] = False
    initial = np.where(regex_mask(written.spellings, r"^\p{Lu}"), 1, -1) * ~upper
    pos, short = text.tags.pos[written.token], pc.utf8_length(written.spellings).to_numpy() <= 2
    proper, function = (uses(has_pos(pos, *tags)) * ~upper for tags in ([Pos.PROPN], FUNCTION_POS))
    counts = running * upper, running * ~upper, running * (initial < 0), uses(inside) * initial
    return CaseCounts(*map(total, (*counts, proper, function, short)))


def ordinary_words(language: str, folded: pa.Array, cases: CaseCounts, asked: np.ndarray) -> np.ndarray:
    """Those of the asked spellings that are another word in capitals."""
    short = np.flatnonzero(asked & ~cases.is_name)
    short = short[regex_mask(folded.take(short), _SHORT_WORD)]
    ordinary = np.zeros(len(folded), bool)
    is_function_word = 2 * cases.function[short] > cases.other[short]
    ordinary[short] = are_common_words(language, folded.take(short).to_pylist()) | is_function_word
    return ordinary


def read_headings(
    tokens: Tokens, token: np.ndarray, heading: np.ndarray, spelling: np.ndarray, acronym: np.ndarray
) -> None:
    """Takes the words of headings out of `acronym` where running text has them with small letters.

    What counts most is how it has them beside the same neighbours, then in the same document, then anywhere.
    """
    if not len(unclear := np.flatnonzero(acronym & heading)):
        return
    clear = np.flatnonzero(np.isin(spelling, spelling[unclear], kind="table") & ~heading)
    votes = np.where(acronym[clear], 1, -1)
    contexts = (
        (2, lambda places: spelling.take(places - 1, mode="clip")),
        (2, lambda places: spelling.take(places + 1, mode="clip")),
        (1, lambda places: tokens.document_of(tokens.sentence_of(token[places]))),
        (0.1, np.zeros_like),
    )
    balance = np.zeros(len(unclear))
    for weight, context in contexts:
        asked, seen = (pair_keys(spelling[at], context(at)) for at in (unclear, clear))
        keys, key = numbered(asked)
        voter = pc.index_in(pa.array(seen), pa.array(keys)).fill_null(len(keys)).to_numpy()
        total, count = (np.bincount(voter, weights, len(keys) + 1) for weights in (votes, None))
        balance += weight * (total / count.clip(1))[key]
    acronym[unclear] = balance >= 0
