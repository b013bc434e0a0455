"""Builds `Words`: decides which spellings are one word, by their case and by the analyzer's lemmas."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
from rapidfuzz.distance import Prefix

from termloom_services.analysis.guessing import guess_lemmas
from termloom_services.annotation import Pos, Text, Tokens, has_pos
from termloom_services.arrays.groups import best_of, first_equal, grouped, positions_in
from termloom_services.arrays.keys import column_keys
from termloom_services.arrays.ranges import offsets_of
from termloom_services.arrays.strings import compact, fold_all, positions, strings, unify
from termloom_services.corpus.acronyms import (
    CaseCounts,
    ordinary_words,
    read_headings,
)
from termloom_services.corpus.vocabulary import FormWords, describe_forms, group_forms
from termloom_services.corpus.word_tallies import SpeltWords, WordTallies, tally_words
from termloom_services.corpus.words import (
    Words,
    WordStream,
    WordTable,
)

_ENDINGS = 8


def index_words(text: Text, *, like: Words | None = None, wanted: Sequence[str] = ()) -> Words:
    """For a short text, the `wanted` phrases can be found in any form that a dictionary or `like` knows."""
    spelt, tallies = tally_words(text, wanted)
    table = decide_words(text.language, tallies, like)
    words, forms = read_words(text.tokens, spelt, table)
    offsets = offsets_of(np.bincount(words.stream, minlength=len(table.halves)))
    return Words(
        **vars(table),
        **vars(words),
        places=grouped(words.stream),
        offsets=offsets,
        vocabulary=group_forms(forms),
    )


def decide_words(language: str, tallies: WordTallies, like: WordTable | None = None) -> WordTable:
    """The spellings that `like` has are read as there. The ids are the table's own."""
    hashes, folded = tallies.spellings.keys, tallies.spellings.label("folded")
    (*counts, untagged), size = tallies.spellings.counts.T, len(hashes)
    lent = positions_in(like.spellings, hashes) if like else np.full(size, -1)
    ordinary, any_case, lowercase = _case_rules(language, folded, CaseCounts(*counts), like, lent)
    acronym = np.where(ordinary, size + np.cumsum(ordinary) - 1, -1).astype(np.int32)

    source, target = (hashes.searchsorted(tallies.votes.numbers(name)) for name in ("source", "target"))
    # An acronym's lemma may be its twin's.
    votes = tallies.votes.counts[:, 0] + tallies.votes.counts[:, 1] * ~ordinary[source]
    base = _bases(size, source[votes > 0], target[votes > 0], votes[votes > 0])
    endings = like.endings if like else _productive_endings(base, folded)
    _inflect_regularly(base, folded, np.flatnonzero(untagged), endings)
    if like:
        known = np.flatnonzero(lent >= 0)
        base[known] = known[first_equal(like.base[lent[known]])]
    for _ in range(3):  # "findings" -> "finding" -> "find"
        base = base[base]

    ids = size + int(ordinary.sum())
    halves, lowercase = np.full((ids, 2), -1, np.int32), np.pad(lowercase, (0, ids - size))
    table = WordTable(
        language, hashes, np.arange(size, dtype=np.int32), base, acronym, any_case, lowercase, halves, endings
    )
    pairs = tallies.compounds.take(
        np.argsort(tallies.compounds.counts[:, 0], kind="stable")
    )  # The commonest wins.
    solid = base[hashes.searchsorted(pairs.numbers("solid"))]
    for column, side in enumerate(("left", "right")):
        spelling = hashes.searchsorted(pairs.numbers(side))
        halves[solid, column] = _words(table, spelling, pairs.numbers(f"{side} capitals"))
    return table


def extended(table: WordTable, added: WordTable) -> WordTable:
    """With the new spellings of a table that was decided like it. Its own words keep their ids."""
    new = np.flatnonzero(positions_in(table.spellings, added.spellings) < 0)
    acronyms = added.acronym[new]
    fresh = np.append(added.own[new], acronyms[acronyms >= 0])
    ids = np.append(added.ids_in(table), np.int32(-1))
    ids[fresh] = len(table.halves) + np.arange(len(fresh))
    halves = np.pad(table.halves, ((0, len(fresh)), (0, 0)), constant_values=-1)
    solid = np.flatnonzero(added.halves[:, 0] >= 0)
    solid = solid[halves[ids[solid], 0] < 0]
    halves[ids[solid]] = ids[added.halves[solid]]
    at = table.spellings.searchsorted(added.spellings[new])
    columns = {name: ids[getattr(added, name)[new]] for name in ("own", "base", "acronym")}
    columns |= {name: getattr(added, name)[new] for name in ("spellings", "any_case")}
    merged: dict[str, Any] = {name: np.insert(getattr(table, name), at, new) for name, new in columns.items()}
    return replace(
        table,
        **merged,
        lowercase=np.append(table.lowercase, added.lowercase[fresh]),
        halves=halves,
    )


def read_words(tokens: Tokens, spelt: SpeltWords, table: WordTable) -> tuple[WordStream, FormWords]:
    """The table has all of the text's spellings."""
    row = table.spellings.searchsorted(spelt.spellings).astype(np.int32)
    spelling, of_forms = row[spelt.stream], row[spelt.form_spelling]
    is_acronym = spelt.in_capitals & (table.acronym[spelling] >= 0)
    read_headings(tokens, spelt.token, spelt.heading, spelt.stream, is_acronym)
    stream = _words(table, spelling, is_acronym)
    twin = spelt.form_capitals & (table.acronym[of_forms] >= 0)
    return (
        WordStream(stream, spelt.gap, spelt.start, spelt.length, spelt.token, spelt.continues),
        describe_forms(tokens, spelt.form_firsts, _words(table, of_forms, twin), twin),
    )


def _words(table: WordTable, spelling: np.ndarray, in_capitals: np.ndarray) -> np.ndarray:
    acronym = table.acronym[spelling]
    return np.where(in_capitals & (acronym >= 0), acronym, table.base[spelling])


def with_guessed_lemmas(text: Text, like: Words) -> Text:
    """Gives a text that was tagged without lemmas those that `index_words` cannot take from `like`."""
    tokens, tags = text.tokens, text.tags
    is_new = positions_in(like.spellings, column_keys(fold_all(tokens.forms))) < 0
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
    language: str, folded: pa.Array, cases: CaseCounts, like: WordTable | None, lent: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Which spellings have an acronym, then `Words.any_case` and `Words.lowercase`."""
    known = lent >= 0
    ordinary, any_case = ordinary_words(language, folded, cases, ~known), cases.other == 0
    if not like:
        return ordinary, any_case, cases.other > cases.upper
    # What only headings have may still be the corpus's ordinary word.
    any_case &= ~known | like.any_case[lent] | (cases.upper == 0)
    lowercase = np.where(known, like.lowercase[like.own[lent]], cases.other > cases.upper)
    return np.where(known, like.acronym[lent] >= 0, ordinary), any_case, lowercase


def _bases(size: int, source: np.ndarray, target: np.ndarray, votes: np.ndarray) -> np.ndarray:
    """Each spelling's base form with the most votes. On a tie it counts as inflected."""
    winners = best_of(source, votes * (1 + 1e-3 * (source != target)))
    itself = np.arange(size, dtype=np.int32)
    base = itself.copy()
    base[source[winners]] = target[winners]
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
