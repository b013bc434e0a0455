"""The word, if any, that has a candidate's head as its subject and its tail as an object."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from termloom_services.annotation import Dep, Pos
from termloom_services.arrays.groups import best_of
from termloom_services.arrays.keys import key_of, mix
from termloom_services.arrays.ranges import spread
from termloom_services.relations.candidates.graph import (
    AND,
    CLAUSE,
    OBJECT,
    OTHER,
    SAME,
    SUBJECT,
    preposition_key,
)
from termloom_services.relations.candidates.pairs import ArgumentPairs
from termloom_services.relations.candidates.paths import down, up

_SHORT_GAP = 4


@dataclass(frozen=True)
class Clauses:
    """The predicate that joins each candidate's head and tail; 0 or "" where there is none."""

    stem: np.ndarray  # uint64
    lemma: pa.Array
    link: np.ndarray  # uint64: the step to the tail, TO_OBJECT or a preposition's.
    literal: np.ndarray  # bool: the word is a verb, and the parse itself gives it this subject and object.
    structure: np.ndarray  # uint64: the labels, parts of speech and prepositions of all the word's arcs.
    direction: np.ndarray  # int8: 1 if it also names a receiver ("to"), -1 if a source ("from").
    passive: np.ndarray  # uint64: the `passive_key`, where the head is the word's object: "X is based in Y".
    mutual: np.ndarray  # uint64: the stem in "X and Y married" or "the marriage of X and Y".

    @property
    def key(self) -> np.ndarray:
        return np.where(self.passive != 0, self.passive, mix(self.stem, self.link))

    def with_mutual(self) -> "Clauses":
        """For a symmetric relation, which such a word states too."""
        mutual = self.mutual != 0
        return replace(
            self, stem=np.where(mutual, self.mutual, self.stem), link=np.where(mutual, MUTUAL, self.link)
        )


TO_OBJECT, MUTUAL = down(OBJECT)[0], key_of("<mutual>")


def passive_key(stem: np.ndarray, link: np.ndarray) -> np.ndarray:
    return mix(stem, link, OBJECT)


def clause_columns(pairs: ArgumentPairs) -> dict[str, Any]:
    words, paths = pairs.words, pairs.paths
    others = np.array([SUBJECT, AND, SAME, CLAUSE, OTHER])
    governs_tail = (paths.length == 2) & ~np.isin(
        paths.steps[:, 1], [*down(others), *up(np.append(others, OBJECT))]
    )
    is_clause = governs_tail & (paths.steps[:, 0] == up(SUBJECT))
    is_passive = governs_tail & (paths.steps[:, 0] == up(OBJECT)) & (words.pos[paths.nodes[:, 0]] == Pos.VERB)
    word, link = np.where(is_clause, paths.nodes[:, 0], -1), paths.steps[:, 1].copy()
    unparsed, word_between = _words_between(pairs)
    word[unparsed], link[unparsed] = word_between, TO_OBJECT
    found = word >= 0

    def governs(dep: Dep, start: np.ndarray, end: np.ndarray) -> np.ndarray:
        child = words.child(words.has_dep(dep))[word]
        return (start <= child) & (child < end)

    literal = found & (words.pos[word] == Pos.VERB) & governs(Dep.NSUBJ, pairs.heads.start, pairs.heads.end)
    literal &= governs(Dep.OBJ, pairs.tails.start, pairs.tails.end)
    literal[unparsed] = pairs.order[unparsed] == 0
    marker = words.child(words.has_dep(Dep.CASE))
    preposition = np.where(marker >= 0, mix(words.lemma_key[marker]), 0)
    structure = mix(words.dep, words.pos[words.parent], 0)
    children = np.flatnonzero((words.parent != words.position) & (words.dep != Dep.PUNCT))
    np.add.at(
        structure,
        words.parent[children],
        mix(words.dep[children], words.pos[children], preposition[children]),
    )

    to, source = (
        words.child(np.isin(preposition, [preposition_key(one) for one in listed])) >= 0
        for listed in (words.language.goal_prepositions, words.language.source_prepositions)
    )
    return {
        "stem": words.stem[word] * found,
        "lemma": words.lemmas.take(pa.array(words.lemma[word], mask=~found)).fill_null(""),
        "link": link * found,
        "literal": literal,
        "structure": structure[word] * found,
        "direction": (to.astype(np.int8) - source)[word] * found,
        "passive": passive_key(words.stem[paths.nodes[:, 0]], paths.steps[:, 1]) * is_passive,
        "mutual": _mutual(pairs),
    }


def _mutual(pairs: ArgumentPairs) -> np.ndarray:
    words, governor = pairs.words, pairs.shared_governor
    argument = np.zeros(len(words), bool)
    argument[pairs.heads.end - 1] = argument[pairs.tails.end - 1] = True
    # In "X and Y met Z", they did not meet each other.
    has_other = words.child(words.has_dep(Dep.OBJ) | (words.has_dep(Dep.OBL, Dep.OBL_AGENT) & argument)) >= 0
    return words.stem[governor] * ((governor >= 0) & ~has_other[governor])


def _words_between(pairs: ArgumentPairs) -> tuple[np.ndarray, np.ndarray]:
    """Without a parse: the known verb, else the longest word, in "X sells Y" or "Y was sold by X"."""
    words, (start, end) = pairs.words, pairs.between
    by = words.is_word(words.language.agent_prepositions)[end - 1]
    fits = (
        ~words.parsed[pairs.heads.start]
        & (pairs.gap <= _SHORT_GAP)
        & np.where(by, pairs.order == 1, pairs.order == 0)
    )
    row, token = spread(start, np.where(fits, end, start))
    language = words.language
    cue = words.is_word(
        language.negations | language.hedges | language.relative_pronouns | language.conjunctions
    )
    letters = (words.text.tokens.end - words.text.tokens.start) * (words.regex_mask(r"^\pL+$") & ~cue)
    best = best_of(row, (letters + 100 * words.is_known_verb)[token])
    best = best[letters[token[best]] > 0]
    return row[best], token[best]
