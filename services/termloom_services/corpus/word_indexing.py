"""Builds `Words`: decides which spellings are one word, by their case and by the analyzer's lemmas."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz.distance import Prefix

from termloom_services.analysis.guessing import guess_lemmas
from termloom_services.analysis.lemmas import dictionary_lemmas
from termloom_services.annotation import Pos, Text, has_pos
from termloom_services.arrays.groups import best_of, first_equal, grouped, numbered, pair_keys, positions_in
from termloom_services.arrays.keys import string_keys
from termloom_services.arrays.masks import after, before
from termloom_services.arrays.ranges import offsets_of
from termloom_services.arrays.strings import compact, encode, fold_all, positions, regex_mask, strings, unify
from termloom_services.corpus.acronyms import (
    CaseCounts,
    count_cases,
    in_headings,
    ordinary_words,
    read_headings,
)
from termloom_services.corpus.splitting import Gap, SplitTexts
from termloom_services.corpus.stream import WrittenWords, written_words
from termloom_services.corpus.vocabulary import group_forms
from termloom_services.corpus.words import FUNCTION_POS, SHORTEST_COMPOUND, Words, fold_words, split_in
from termloom_shared.plain import Progress, no_progress
from termloom_shared.spelling import LONGEST_ACRONYM

_NOUN_VOTES = 5  # "Building" stays apart from "build" even where it is mostly a verb.
_GUESS_VOTES = 0.5
_ENDINGS = 8
_SHOUTED = rf"^\p{{Lu}}{{{LONGEST_ACRONYM + 1},}}$"


class _Spellings:
    """The distinct folded spellings of some written words, numbered in the order of their hashes."""

    def __init__(self, language: str, *written: pa.Array) -> None:
        spellings, moves = unify(written)
        folded, capitals = fold_words(language, spellings)
        distinct, of_spelling = encode(folded)
        hashes = string_keys(distinct.to_pylist())
        order = np.argsort(hashes)
        self.hashes, self.folded = hashes[order], distinct.take(order)
        number = np.argsort(order).astype(np.int32)[of_spelling]
        # For each array of written words: their numbers, and which are spelt like acronyms.
        self.numbers, self.capitals = [number[move] for move in moves], [capitals[move] for move in moves]

    def __len__(self) -> int:
        return len(self.hashes)


def index_words(
    text: Text, *, like: Words | None = None, wanted: Sequence[str] = (), progress: Progress = no_progress
) -> Words:
    """For a short text, the `wanted` phrases can be found in any form that a dictionary or `like` knows."""
    language, written = text.language, written_words(text, progress)
    forms, lemmas = (split_in(language, one.to_pylist()) for one in (text.tokens.forms, text.tags.lemmas))
    hyphenated, compounds = _compounds(language, written)
    sources = (written.spellings, forms.spellings, lemmas.spellings, compounds)
    spellings = _Spellings(language, *sources, *_guessed_bases(language, written.spellings, wanted))
    of_written, of_forms, of_lemmas, of_compounds, guessed, guessed_base = spellings.numbers
    spelling, in_capitals = of_written[written.spelling], spellings.capitals[0][written.spelling]
    lent = positions_in(like.spellings, spellings.hashes) if like else np.full(len(spellings), -1)

    heading = in_headings(language, written, spellings.folded, of_written)
    cases = count_cases(text, written, heading, of_written, len(spellings))
    ordinary, any_case, lowercase = _case_rules(language, spellings.folded, cases, like, lent)
    acronym = np.where(ordinary, len(spellings) + np.cumsum(ordinary) - 1, -1).astype(np.int32)
    is_acronym = in_capitals & ordinary[spelling]
    read_headings(text, written, heading, spelling, is_acronym)

    # An acronym's lemma may be its twin's, and a heading's is seldom right.
    silent = is_acronym | (in_capitals & heading) | regex_mask(written.spellings, _SHOUTED)[written.spelling]
    votes = _lemma_votes(text, written, spelling, in_capitals, silent, forms, lemmas, of_lemmas)
    guesses = (guessed, guessed_base, np.full(len(guessed), _GUESS_VOTES))
    base = _bases(len(spellings), *map(np.concatenate, zip(votes, guesses, strict=True)))
    endings = like.endings if like else _productive_endings(base, spellings.folded)
    untagged = spelling[written.last_place[(text.tags.pos == Pos.UNKNOWN) & (written.last_place >= 0)]]
    _inflect_regularly(base, spellings.folded, np.union1d(untagged, guessed), endings)
    if like:
        known = np.flatnonzero(lent >= 0)
        base[known] = known[first_equal(like.base[lent[known]])]
    for _ in range(3):  # "findings" -> "finding" -> "find"
        base = base[base]

    stream, size = base[spelling], len(base) + np.count_nonzero(ordinary)
    stream[is_acronym] = acronym[spelling[is_acronym]]
    halves = np.full((size, 2), -1, np.int32)
    halves[base[of_compounds]] = np.column_stack([stream[hyphenated - 1], stream[hyphenated]])
    twin = spellings.capitals[1] & ordinary[of_forms]
    return Words(
        language=language,
        spellings=spellings.hashes,
        base=base,
        acronym=acronym,
        lowercase=lowercase,
        any_case=any_case,
        halves=halves,
        endings=endings,
        stream=stream,
        gap=written.gap,
        start=written.start,
        length=written.length,
        token=written.token,
        continues=written.continues,
        places=grouped(stream),
        offsets=offsets_of(np.bincount(stream, minlength=size)),
        vocabulary=group_forms(text.tokens, forms, np.where(twin, acronym[of_forms], base[of_forms]), twin),
    )


def with_guessed_lemmas(text: Text, like: Words) -> Text:
    """Gives a text that was tagged without lemmas those that `index_words` cannot take from `like`."""
    tokens, tags = text.tokens, text.tags
    is_new = positions_in(like.spellings, string_keys(fold_all(tokens.forms).to_pylist())) < 0
    as_written = positions(tokens.forms, tags.lemmas)[tokens.form] == tags.lemma
    new = np.flatnonzero(is_new[tokens.form] & as_written)
    forms, form = compact(tokens.forms, tokens.form[new])
    listed, entry = guess_lemmas(text.language, forms, form, tags.pos[new])
    stems = strings(_regular_stems(forms, like.endings))
    lemmas, (of_lemma, of_form, of_entry, of_stem) = unify([tags.lemmas, forms, listed, stems])
    unlisted_noun = (of_entry[entry] == of_form[form]) & has_pos(tags.pos[new], Pos.NOUN, Pos.UNKNOWN)
    lemma = of_lemma[tags.lemma]
    lemma[new] = np.where(unlisted_noun, of_stem[form], of_entry[entry])
    return replace(text, tags=replace(tags, lemmas=lemmas, lemma=lemma))


def _case_rules(
    language: str, folded: pa.Array, cases: CaseCounts, like: Words | None, lent: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Which spellings have an acronym, then `Words.any_case` and `Words.lowercase`."""
    known = lent >= 0
    ordinary, any_case = ordinary_words(language, folded, cases, ~known), cases.other == 0
    if not like:
        return ordinary, any_case, cases.other > cases.upper
    # What only headings have may still be the corpus's ordinary word.
    any_case &= ~known | like.any_case[lent] | (cases.upper == 0)
    lowercase = np.where(known, like.lowercase[lent], cases.other > cases.upper)
    return np.where(known, like.acronym[lent] >= 0, ordinary), any_case, lowercase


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


def _compounds(language: str, written: WrittenWords) -> tuple[np.ndarray, pa.Array]:
    """A place after the hyphen for each pair of words that one joins, commonest last, and the pair as one."""
    places = np.flatnonzero(written.gap == Gap.HYPHEN)
    pairs = pair_keys(written.spelling[places - 1], written.spelling[places])
    _, first, counts = np.unique(pairs, return_index=True, return_counts=True)
    places = places[first[np.argsort(counts, kind="stable")]]
    if not len(places):
        return places, strings([])
    left, right = (written.spellings.take(written.spelling[at]) for at in (places - 1, places))
    # "email" finds "e-mails", though no lemma says what "emails" is a form of.
    distinct, number = encode(right)
    bases = strings(dictionary_lemmas(language, distinct.to_pylist())).take(number)
    joined = (pc.binary_join_element_wise(left, one, pa.scalar("", left.type)) for one in (bases, right))
    solid = pa.concat_arrays(list(joined))
    kept = pc.utf8_length(solid).to_numpy() >= SHORTEST_COMPOUND
    return np.tile(places, 2)[kept], solid.filter(kept)


def _lemma_votes(
    text: Text,
    written: WrittenWords,
    spelling: np.ndarray,
    in_capitals: np.ndarray,
    silent: np.ndarray,
    forms: SplitTexts,
    lemmas: SplitTexts,
    of_lemmas: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """(spelling, base form, votes). Each token votes for its lemma's last word as the base of its own."""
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
    choice = np.where(fixed, 0, tags.lemma[voting] + 1) << 1 | (tags.pos[voting] == Pos.NOUN)
    packed, counts = np.unique(pair_keys(spelling[last], choice), return_counts=True)
    source, lemma = packed >> 32, packed.astype(np.uint32) >> 1
    target = source.copy()
    target[lemma > 0] = of_lemmas[lemmas.spelling[lemmas.firsts[lemma[lemma > 0]] - 1]]
    return source, target, counts * np.where(packed & 1, _NOUN_VOTES, 1)


def _bases(size: int, source: np.ndarray, target: np.ndarray, votes: np.ndarray) -> np.ndarray:
    """Each spelling's base form with the most votes. On a tie it counts as inflected."""
    pairs, pair = numbered(pair_keys(source, target))
    winners = pairs[best_of(pairs >> 32, np.bincount(pair, votes * (1 + 1e-3 * (source != target))))]
    itself = np.arange(size, dtype=np.int32)
    base = itself.copy()
    base[winners >> 32] = winners.astype(np.int32)
    return np.where(base[base] == itself, np.minimum(base, itself), base)


def _productive_endings(base: np.ndarray, folded: pa.Array) -> list[list[str]]:
    inflected = np.flatnonzero(base != np.arange(len(base)))
    forms, lemmas = (folded.take(some).to_pylist() for some in (inflected, base[inflected]))
    counts: Counter[tuple[str, str]] = Counter()
    for form, lemma in zip(forms, lemmas, strict=True):
        if (stem := Prefix.similarity(form, lemma)) >= 3:
            counts[form[stem:], lemma[stem:]] += 1
    common = counts.most_common(_ENDINGS)
    # A guess must be far likelier an inflection than another word.
    return [list(pair) for pair, count in common if count >= common[0][1] / 2]


def _inflect_regularly(
    base: np.ndarray, folded: pa.Array, untagged: np.ndarray, endings: list[list[str]]
) -> None:
    """A dictionary lacks most of a domain's words, so those get the commonest ending."""
    inflected = np.flatnonzero(base != np.arange(len(base)))
    unlisted = np.setdiff1d(untagged, np.concatenate([inflected, base[inflected]]))
    found = positions(_regular_stems(folded.take(unlisted), endings), folded)
    base[unlisted] = np.where(found >= 0, found, unlisted)


def _regular_stems(words: pa.Array, endings: list[list[str]]) -> list[str]:
    old, new = endings[0] if endings else ("", "")
    listed = words.to_pylist()
    return [one.removesuffix(old) + new if len(one) > 5 and one.endswith(old) else one for one in listed]
