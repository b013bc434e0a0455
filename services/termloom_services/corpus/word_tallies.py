"""Counts what decides which spellings are one word: their case, and the analyzer's lemmas."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termloom_services.analysis.lemmas import dictionary_lemmas
from termloom_services.annotation import Pos, Text, has_pos
from termloom_services.arrays.groups import pair_keys
from termloom_services.arrays.keys import column_keys, mix
from termloom_services.arrays.masks import after, before
from termloom_services.arrays.strings import encode, regex_mask, strings, unify
from termloom_services.arrays.tallies import Tally
from termloom_services.corpus.acronyms import (
    count_cases,
    in_headings,
)
from termloom_services.corpus.splitting import Gap, SplitTexts
from termloom_services.corpus.stream import WrittenWords, written_words
from termloom_services.corpus.words import FUNCTION_POS, SHORTEST_COMPOUND, WordStream, fold_words, split_in
from termloom_shared.plain import Progress, no_progress
from termloom_shared.spelling import LONGEST_ACRONYM

_NOUN_VOTES = 5  # "Building" stays apart from "build" even where it is mostly a verb.
_GUESS_VOTES = 0.5
_SHOUTED = rf"^\p{{Lu}}{{{LONGEST_ACRONYM + 1},}}$"


@dataclass(frozen=True)
class WordTallies:
    """Spellings are folded, and stand as their hashes."""

    spellings: Tally  # Labelled `folded`. The columns are CaseCounts, then the uses without a tag.
    votes: Tally  # For a `source` to have the base form `target`: as an ordinary word, and in capitals.
    compounds: Tally  # A `solid` spelling with its `left` and `right` half, and whether each has `capitals`.


@dataclass(frozen=True)
class SpeltWords(WordStream):
    """A text before its words are decided. `stream` has positions in `spellings`."""

    spellings: np.ndarray
    in_capitals: np.ndarray  # bool a place.
    heading: np.ndarray  # bool a place.
    form_firsts: np.ndarray  # Each of the text's forms' first word in the next two, then the total.
    form_spelling: np.ndarray
    form_capitals: np.ndarray


class _Spellings:
    """The distinct folded spellings of some written words, numbered in the order of their hashes."""

    def __init__(self, language: str, *written: pa.Array) -> None:
        spellings, moves = unify(written)
        folded, capitals = fold_words(language, spellings)
        distinct, of_spelling = encode(folded)
        hashes = column_keys(distinct)
        order = np.argsort(hashes)
        self.hashes, self.folded = hashes[order], distinct.take(order)
        number = np.argsort(order).astype(np.int32)[of_spelling]
        # For each array of written words: their numbers, and which are spelt like acronyms.
        self.numbers, self.capitals = [number[move] for move in moves], [capitals[move] for move in moves]

    def __len__(self) -> int:
        return len(self.hashes)


def tally_words(
    text: Text, wanted: Sequence[str] = (), progress: Progress = no_progress
) -> tuple[SpeltWords, WordTallies]:
    """The words of the `wanted` phrases are among the spellings, even if the text lacks them."""
    language, written = text.language, written_words(text, progress)
    forms, lemmas = (split_in(language, one.to_pylist()) for one in (text.tokens.forms, text.tags.lemmas))
    hyphenated, hyphens, compounds = _compounds(language, written)
    sources = (written.spellings, forms.spellings, lemmas.spellings, compounds)
    spellings = _Spellings(language, *sources, *_guessed_bases(language, written.spellings, wanted))
    of_written, of_forms, of_lemmas, of_compounds, guessed, guessed_base = spellings.numbers
    spelling, in_capitals = of_written[written.spelling], spellings.capitals[0][written.spelling]
    hashes, heading = spellings.hashes, in_headings(language, written, spellings.folded, of_written)

    untagged = spelling[written.last_place[(text.tags.pos == Pos.UNKNOWN) & (written.last_place >= 0)]]
    counts = np.column_stack(
        [
            *count_cases(text, written, heading, of_written, len(spellings)),
            np.bincount(np.append(untagged, guessed), minlength=len(spellings)),
        ]
    )
    # A heading's lemma is seldom right.
    silent = (in_capitals & heading) | regex_mask(written.spellings, _SHOUTED)[written.spelling]
    cast = _lemma_votes(text, written, spelling, in_capitals, silent, forms, lemmas, of_lemmas)
    guesses = guessed, guessed_base, np.full(len(guessed), _GUESS_VOTES), np.zeros(len(guessed), bool)
    source, target, votes, as_capitals = map(np.concatenate, zip(cast, guesses, strict=True))
    source, target = hashes[source], hashes[target]
    halves = {"solid": hashes[of_compounds]}
    for side, place in (("left", hyphenated - 1), ("right", hyphenated)):
        halves |= {side: hashes[spelling[place]], f"{side} capitals": in_capitals[place] & ~heading[place]}

    spelt = SpeltWords(
        *(spelling, written.gap, written.start, written.length, written.token, written.continues),
        *(hashes, in_capitals, heading),
        *(forms.firsts, of_forms[forms.spelling], spellings.capitals[1][forms.spelling]),
    )
    ballots = votes * ~as_capitals, votes * as_capitals
    return spelt, WordTallies(
        Tally(hashes, counts.astype(np.int32), pa.table({"folded": spellings.folded})),
        Tally.of(mix(source, target), ballots, np.float32, source=source, target=target),
        Tally.of(mix(*halves.values()), [hyphens], **halves),
    )


def _guessed_bases(language: str, spellings: pa.Array, wanted: Sequence[str]) -> tuple[pa.Array, pa.Array]:
    """Spellings that the text may lack, and their base forms: nsaids, SEIZURES and the wanted words."""
    plurals = spellings.filter(regex_mask(spellings, r"^\p{Lu}{2,}s$")).to_pylist()
    asked = _wanted_bases(language, tuple(wanted)) if wanted else {}
    asked = asked | _listed_bases(language, spellings.filter(regex_mask(spellings, _SHOUTED)))
    # With the empty spelling, no table is ever empty.
    return strings([*map(str.lower, plurals), *asked, ""]), strings([*plurals, *asked.values(), ""])


@lru_cache(maxsize=8)
def _wanted_bases(language: str, wanted: tuple[str, ...]) -> dict[str, str]:
    """One short text after another is searched for the same phrases."""
    return _listed_bases(language, split_in(language, wanted).spellings)


def _listed_bases(language: str, words: pa.Array) -> dict[str, str]:
    if not len(words):
        return {}
    listed = pc.unique(
        pc.if_else(regex_mask(words, _SHOUTED), fold_words(language, words)[0], words)
    ).to_pylist()
    return dict(zip(listed, dictionary_lemmas(language, listed), strict=True))


def _compounds(language: str, written: WrittenWords) -> tuple[np.ndarray, np.ndarray, pa.Array]:
    """For each pair of words that a hyphen joins: a place after it, their count, and the pair as one."""
    places = np.flatnonzero(written.gap == Gap.HYPHEN)
    pairs = pair_keys(written.spelling[places - 1], written.spelling[places])
    _, first, counts = np.unique(pairs, return_index=True, return_counts=True)
    places = places[first]
    if not len(places):
        return places, counts, strings([])
    left, right = (written.spellings.take(written.spelling[at]) for at in (places - 1, places))
    # "email" finds "e-mails", though no lemma says what "emails" is a form of.
    distinct, number = encode(right)
    bases = strings(dictionary_lemmas(language, distinct.to_pylist())).take(number)
    joined = (pc.binary_join_element_wise(left, one, pa.scalar("", left.type)) for one in (bases, right))
    solid = pa.concat_arrays(list(joined))
    kept = pc.utf8_length(solid).to_numpy() >= SHORTEST_COMPOUND
    return np.tile(places, 2)[kept], np.tile(counts, 2)[kept], solid.filter(kept)


def _lemma_votes(
    text: Text,
    written: WrittenWords,
    spelling: np.ndarray,
    in_capitals: np.ndarray,
    silent: np.ndarray,
    forms: SplitTexts,
    lemmas: SplitTexts,
    of_lemmas: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """(spelling, base form, votes, whether they are in capitals).

    Each token votes for its lemma's last word as the base of its own.
    """
    tokens, tags, last = text.tokens, text.tags, written.last_place
    function = has_pos(tags.pos, *FUNCTION_POS)
    # Of the words that share the characters of a multi-word token, the content word speaks.
    shares = written.continues & (tokens.start == before(tokens.start))
    voting = (last >= 0) & ~(function & (shares | after(shares)))
    sizes = (np.diff(split.firsts).astype(np.int16) for split in (forms, lemmas))
    voting &= next(sizes).clip(1)[tokens.form] == next(sizes)[tags.lemma]
    voting[voting] = ~silent[last[voting]]
    last = last[voting]
    # Function words and acronyms keep their spelling: "us" is no form of "we", nor ARDS of ARD.
    fixed = function[voting] | in_capitals[last]
    choice = np.where(fixed, 0, tags.lemma[voting] + 1) << 2 | (tags.pos[voting] == Pos.NOUN)
    choice |= in_capitals[last] * 2
    packed, counts = np.unique(pair_keys(spelling[last], choice), return_counts=True)
    source, lemma = packed >> 32, packed.astype(np.uint32) >> 2
    target = source.copy()
    target[lemma > 0] = of_lemmas[lemmas.spelling[lemmas.firsts[lemma[lemma > 0]] - 1]]
    return source, target, counts * np.where(packed & 1, _NOUN_VOTES, 1), packed & 2 > 0
