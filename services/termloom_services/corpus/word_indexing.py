"""Builds `Words`: decides which spellings are one word, by their case and by the analyzer's lemmas."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz.distance import Prefix

from termloom_services.analysis.lemmas import dictionary_lemmas
from termloom_services.annotation import Pos, Text, has_pos
from termloom_services.arrays.groups import best_of, grouped, numbered, positions_in
from termloom_services.arrays.keys import mix, sequence_keys, string_keys
from termloom_services.arrays.masks import after, before, count_within
from termloom_services.arrays.ranges import offsets_of
from termloom_services.arrays.strings import positions, regex_mask, strings, unify
from termloom_services.corpus.acronyms import count_cases, in_headings, ordinary_words, read_headings
from termloom_services.corpus.splitting import Gap, SplitTexts
from termloom_services.corpus.stream import WrittenWords, written_words
from termloom_services.corpus.vocabulary import group_forms
from termloom_services.corpus.words import FUNCTION_POS, SHORTEST_COMPOUND, Words, fold_words, split_in
from termloom_shared.plain import Progress, no_progress

_NOUN_VOTES = 5  # "Building" stays apart from "build" even where it is mostly a verb.
_GUESS_VOTES = 0.5
_ENDINGS = 8


def index_words(
    text: Text, *, like: Words | None = None, wanted: Sequence[str] = (), progress: Progress = no_progress
) -> Words:
    """For a short text, `like` lends what a corpus knows, and a dictionary inflects the `wanted` phrases."""
    language, written = text.language, written_words(text, progress)
    forms, lemmas = (split_in(language, one.to_pylist()) for one in (text.tokens.forms, text.tags.lemmas))
    guessed = _guessed_bases(language, written.spellings, wanted)
    distinct, moves = unify([written.spellings, forms.spellings, lemmas.spellings])
    names, capitals = fold_words(language, distinct)
    hyphenated, compounds = _compounds(written, names.take(moves[0]))
    folded, (of_distinct, of_compounds, *of_guessed) = unify([names, compounds, *guessed])
    of_written, of_forms, of_lemmas = (of_distinct[move] for move in moves)

    heading = in_headings(written)
    cases = count_cases(text, written, heading, of_written, len(folded))
    hashes = string_keys(folded.to_pylist())
    lent = positions_in(like.spellings, hashes) if like else np.full(len(hashes), -1)
    ordinary = ordinary_words(language, folded, cases)
    # Where the text has no small letters for a word, or only headings, they may mean its acronym.
    any_case = (cases.other == 0) & ((lent < 0) | (cases.upper == 0))
    if like:
        twin = like.acronym[lent[lent >= 0]]
        ordinary[lent >= 0] = twin >= 0
        any_case[lent >= 0] |= like.any_case[twin] & (cases.other == 0)[lent >= 0]
    spelling, in_capitals = of_written[written.spelling], capitals[moves[0]][written.spelling]
    is_acronym = in_capitals & ordinary[spelling]
    read_headings(text, written, heading, spelling, is_acronym)

    # An acronym's lemma may be its twin's, and a heading's is seldom right.
    silent = is_acronym | (in_capitals & heading)
    votes = _lemma_votes(text, written, spelling, in_capitals, silent, forms, lemmas, of_lemmas)
    guesses = (*of_guessed, np.full(len(of_guessed[0]), _GUESS_VOTES))
    local = _bases(len(folded), *map(np.concatenate, zip(votes, guesses, strict=True)))
    if like:
        endings = like.endings
    else:
        untagged = spelling[written.last_place[(text.tags.pos == Pos.UNKNOWN) & (written.last_place >= 0)]]
        endings = _regularize(local, folded, np.union1d(untagged, of_guessed[0]))

    # From here on a spelling's number is its place among the hashes.
    inherited = like.spellings if like else np.zeros(0, np.uint64)
    acronyms = mix(hashes[ordinary], 0)[: ordinary.sum()]
    spellings, number = np.unique(np.concatenate([hashes, acronyms, inherited]), return_inverse=True)
    own, of_acronyms, of_like = np.split(number.astype(np.int32), [len(hashes), len(hashes) + len(acronyms)])
    base, acronym = np.arange(len(spellings), dtype=np.int32), np.full(len(spellings), -1, np.int32)
    lowercase, loose = np.zeros((2, len(spellings)), bool)
    base[own], lowercase[own], loose[of_acronyms] = own[local], cases.other > cases.upper, any_case[ordinary]
    if like:
        base[of_like], lowercase[of_like] = of_like[like.base], like.lowercase
        acronym[of_like] = np.where(like.acronym < 0, -1, of_like[like.acronym])
    acronym[own[ordinary]] = of_acronyms
    for _ in range(3):  # "findings" -> "finding" -> "find"
        base = base[base]

    stream = base[own][spelling]
    stream[is_acronym] = acronym[own][spelling[is_acronym]]
    halves = np.full((len(base), 2), -1, np.int32)
    halves[base[own[of_compounds]]] = np.column_stack([stream[hyphenated - 1], stream[hyphenated]])
    twins = (capitals[moves[1]] & ordinary[of_forms])[forms.spelling]
    in_forms = np.where(twins, *(ids[own[of_forms]][forms.spelling] for ids in (acronym, base)))
    bounds = forms.firsts[:-1], forms.firsts[1:]
    twin_forms = (count_within(twins, *bounds) == 1) & (np.diff(forms.firsts) == 1)
    return Words(
        language=language,
        spellings=spellings,
        base=base,
        acronym=acronym,
        lowercase=lowercase,
        any_case=loose,
        halves=halves,
        endings=endings,
        stream=stream,
        gap=written.gap,
        start=written.start,
        length=written.length,
        token=written.token,
        continues=written.continues,
        places=grouped(stream),
        offsets=offsets_of(np.bincount(stream, minlength=len(base))),
        vocabulary=group_forms(text.tokens, sequence_keys(in_forms, *bounds), twin_forms),
    )


def _guessed_bases(language: str, spellings: pa.Array, wanted: Sequence[str]) -> list[pa.Array]:
    """Folded spellings that the text may lack, and their base forms: nsaids for NSAIDs, and wanted words."""
    plurals = spellings.filter(regex_mask(spellings, r"^\p{Lu}{2,}s$")).to_pylist()
    asked = split_in(language, wanted).spellings.to_pylist()
    inflected = [*map(str.lower, plurals), *asked, ""]  # With the empty one, no table is ever empty.
    bases = [*plurals, *dictionary_lemmas(language, asked), ""]
    return [fold_words(language, strings(words))[0] for words in (inflected, bases)]


def _compounds(written: WrittenWords, folded: pa.Array) -> tuple[np.ndarray, pa.Array]:
    """A place after the hyphen for each pair of words that one joins, commonest last, and the pair as one."""
    places = np.flatnonzero(written.gap == Gap.HYPHEN)
    pairs = written.spelling[places - 1].astype(np.int64) << 32 | written.spelling[places]
    _, first, counts = np.unique(pairs, return_index=True, return_counts=True)
    places = places[first[np.argsort(counts, kind="stable")]]
    left, right = (folded.take(written.spelling[at]) for at in (places - 1, places))
    solid = pc.binary_join_element_wise(left, right, pa.scalar("", left.type))
    kept = pc.utf8_length(solid).to_numpy() >= SHORTEST_COMPOUND
    return places[kept], solid.filter(kept)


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
    packed = spelling[last].astype(np.int64) << 32
    packed |= np.where(fixed, 0, tags.lemma[voting] + 1) << 1 | (tags.pos[voting] == Pos.NOUN)
    packed, counts = np.unique(packed, return_counts=True)
    source, lemma = packed >> 32, packed.astype(np.uint32) >> 1
    target = source.copy()
    target[lemma > 0] = of_lemmas[lemmas.spelling[lemmas.firsts[lemma[lemma > 0]] - 1]]
    return source, target, counts * np.where(packed & 1, _NOUN_VOTES, 1)


def _bases(size: int, source: np.ndarray, target: np.ndarray, votes: np.ndarray) -> np.ndarray:
    """Each spelling's base form with the most votes. On a tie it counts as inflected."""
    pairs, pair = numbered(source.astype(np.int64) << 32 | target)
    winners = pairs[best_of(pairs >> 32, np.bincount(pair, votes * (1 + 1e-3 * (source != target))))]
    itself = np.arange(size, dtype=np.int32)
    base = itself.copy()
    base[winners >> 32] = winners.astype(np.int32)
    return np.where(base[base] == itself, np.minimum(base, itself), base)


def _regularize(base: np.ndarray, folded: pa.Array, untagged: np.ndarray) -> list[list[str]]:
    """Gives the productive endings, and applies the commonest to the words that no dictionary has."""
    inflected = np.flatnonzero(base != np.arange(len(base)))
    counts: Counter[tuple[str, str]] = Counter()
    for form, lemma in zip(
        *(folded.take(at).to_pylist() for at in (inflected, base[inflected])), strict=True
    ):
        if (stem := Prefix.similarity(form, lemma)) >= 3:
            counts[form[stem:], lemma[stem:]] += 1
    common = counts.most_common(_ENDINGS)
    # A guess must be far likelier an inflection than another word.
    endings = [list(pair) for pair, count in common if count >= common[0][1] / 2]
    for old, new in endings[:1]:
        unlisted = np.setdiff1d(untagged, np.concatenate([inflected, base[inflected]]))
        words = folded.take(unlisted).to_pylist()
        stems = [
            word.removesuffix(old) + new if len(word) > 5 and word.endswith(old) else word for word in words
        ]
        found = positions(stems, folded)
        base[unlisted] = np.where(found >= 0, found, unlisted)
    return endings
