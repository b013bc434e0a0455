"""Tells the pairs that are opposites, parts and wholes or mere siblings."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from termloom_services.annotation import Pos, has_pos
from termloom_services.arrays.groups import positions_in
from termloom_services.arrays.strings import encode, strings
from termloom_services.languages.language import Language
from termloom_services.results.thesaurus import Link
from termloom_services.thesaurus.default.candidates import WELL_ATTESTED, row_dots, undirected, values_at
from termloom_services.thesaurus.default.clues import NEAREST, WordEvidence, geometric_mean
from termloom_services.thesaurus.default.spelling import Shape
from termloom_services.thesaurus.default.weights import Clues
from termloom_services.thesaurus.default.wording import POSSESSIVE
from termloom_services.vectors.sparse_neighbours import pair_dots
from termloom_services.vectors.store import unit_rows

NO_LINK = 255
_LONGEST_ENDING = 3
_NUMBER = re.compile(r"\d+|(?<=[ -])(?:[ivx]{2,4}|[b-z])\b(?![.'’]\w)")  # Also "type II" and "hepatitis B".


def may_be_linked(evidence: WordEvidence, rows: np.ndarray, others: np.ndarray, clues: Clues) -> np.ndarray:
    """The pairs that `link_pairs` needs to see, though they are no synonyms."""
    whole = evidence.patterns.whole
    marked = values_at(whole + whole.T, rows, others) + values_at(evidence.shapes, rows, others) > 0
    return marked | (clues["closeness"] >= 0.9 * NEAREST) | (clues["coordination"] > 0)


def link_pairs(
    evidence: WordEvidence, rows: np.ndarray, others: np.ndarray, clues: Clues, likely: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """What the second word is to the first, or NO_LINK; and the chance of a link that is no synonym.

    The pairs are in order. Those that are `likely` synonyms give way only to firm evidence.
    """
    patterns, close = evidence.patterns, clues["closeness"] / NEAREST
    shape, topical = values_at(evidence.shapes, rows, others), row_dots(evidence.topics, rows, others)
    coordinated, listed, contrast, alias = (
        values_at(counts, rows, others)
        for counts in (evidence.together, patterns.listed, patterns.contrast, patterns.alias)
    )
    name, quality = clues["name"], has_pos(evidence.pos[rows], Pos.ADJ, Pos.ADV)

    negated = (shape == Shape.OPPOSITE) & (close + 0.25 * quality + 0.3 * (coordinated > 0) >= 0.85)
    contrasted = (contrast + quality * (coordinated >= 5) >= 2) & (close >= 0.7)
    # Nouns are often set against a mere sibling, so the contrast must be their usual meeting.
    contrasted &= (evidence.pos[rows] != Pos.NOUN) | (contrast >= np.maximum(3, 0.3 * coordinated))
    partnership = coordinated / geometric_mean(evidence.partners + 2, rows, others)
    contrasted &= (partnership >= 0.08) & (4 * listed <= coordinated)
    opposite = ~name & ~clues["other_class"] & (negated | contrasted)
    opposed_words = _with_opposed_words(evidence, rows, others, opposite | (shape == Shape.OPPOSITE))

    up, down = values_at(patterns.whole, rows, others), values_at(patterns.whole, others, rows)
    stated = ((np.maximum(up, down) >= 2) | ((np.maximum(up, down) >= 1) & (topical >= 0.55))) & ~likely

    same_lists = pair_dots(unit_rows(evidence.together.log1p()), rows, others)
    of_a_class = ((same_lists >= 0.35) | (clues["listing"] >= 0.35)) & ~quality
    in_lists = (listed >= 2) & (clues["coordination"] >= 0.5)
    sibling = name | in_lists | of_a_class | (contrast >= 2) | clues["other_modifier"]
    sibling &= (alias <= coordinated) & ~likely
    alike = np.where(coordinated > 0, close >= 0.7, (close >= 0.9) & (topical >= 0.55))
    alike &= ~clues["other_class"] & (evidence.count[others] >= WELL_ATTESTED) | (coordinated > 0)
    alike &= ~clues["contained"]
    # A list shows that two words are of a kind; like contexts only suggest it.
    of_a_kind = 0.3 * np.minimum(close, 1.5) + 0.15 * np.minimum(coordinated, 3)

    derived = clues["other_class"] & ~name & (clues["prefix"] >= 0.6)

    rules = [
        ((shape == Shape.INFLECTED) | _inflected(evidence, rows, others), NO_LINK, 0),
        (_same(evidence.names, rows, others) | _merely_reworded(evidence, rows, others, clues), NO_LINK, 0),
        (_other_number(evidence.names, rows, others), np.where(alike, Link.SIBLING, NO_LINK), of_a_kind),
        (opposite, Link.ANTONYM, np.where(negated, 0.8, 0.6)),
        (opposed_words, np.where(clues["other_modifier"] & alike, Link.ANTONYM, NO_LINK), 0.5),
        (shape == Shape.OPPOSITE, NO_LINK, 0),
        (_nearer_the_opposite(rows, others, close, opposite) & ~clues["phrase"], Link.ANTONYM, 0.4),
        (stated & (up > 2 * down), Link.WHOLE, 0.3),
        (stated & (down > 2 * up), Link.PART, 0.3),
        (sibling & alike, Link.SIBLING, of_a_kind),
        (clues["other_role"] & ~likely & alike, Link.RELATED, 0.5),
        (derived, Link.DERIVED, 0),
    ]
    fits, links, chances = zip(*rules, strict=True)
    return np.select(fits, links, Link.SYNONYM).astype(np.uint8), np.select(fits, chances, 0)


def _inflected(evidence: WordEvidence, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """They differ in an ending that the lemmatizer did not know."""
    wording, language = evidence.wording, evidence.language
    shared = wording.prefixes(rows, others)
    sizes = np.sort([wording.size[rows], wording.size[others]], axis=0)
    close = (shared >= 3) & (shared + 1 >= sizes[0]) & (shared + _LONGEST_ENDING >= sizes[1])
    close &= (wording.length[rows] == wording.length[others]) & (shared < sizes[1])
    if not language.inflections:  # With no tagger either, any short ending may be one.
        return close & (evidence.pos[rows] == Pos.UNKNOWN) & (shared == sizes[0])
    found = np.zeros(len(rows), bool)
    for pair in np.flatnonzero(close).tolist():
        both = [rows[pair], others[pair]]
        endings = (*language.inflections, *language.active_participles * (Pos.VERB in evidence.pos[both]))
        found[pair] = any(len(one) > shared[pair] and one.endswith(endings) for one in wording.plain[both])
    return found


def _merely_reworded(
    evidence: WordEvidence, rows: np.ndarray, others: np.ndarray, clues: Clues
) -> np.ndarray:
    """They differ in marks, articles or "of": "h." and "h", or "owner of an object" and "object owner".

    Such a phrase is of use only beside a term of the domain.
    """
    is_word = np.array([name.isalpha() for name in evidence.names], bool)
    is_term = np.maximum(evidence.termhood[rows], evidence.termhood[others]) >= 0.25
    useful = np.where(clues["phrase"], is_term, is_word[rows] & is_word[others] & ~clues["code"])
    same = _same(evidence.wording.plain.tolist(), rows, others)
    for pair in np.flatnonzero(same & useful & clues["phrase"]).tolist():
        short, long = sorted((evidence.names[rows[pair]], evidence.names[others[pair]]), key=len)
        useful[pair] = short not in long and not POSSESSIVE.search(f"{short} {long}")
    return same & ~useful


def _same(values: list[str], rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    number = encode(strings(values))[1]
    return number[rows] == number[others]


def _other_number(names: list[str], rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    numbers = [" ".join(_NUMBER.findall(name)) for name in names]
    numbered = np.array(list(map(bool, numbers)), bool)
    return numbered[rows] & numbered[others] & ~_same(numbers, rows, others)


def _with_opposed_words(
    evidence: WordEvidence, rows: np.ndarray, others: np.ndarray, opposite: np.ndarray
) -> np.ndarray:
    """Two terms that differ in one word are opposites if those words are."""
    one, other = evidence.wording.aligned(rows, others), evidence.wording.aligned(others, rows)
    in_one_word = (one.left == 1) & (other.left == 1)
    stems = undirected(one.stem, other.stem)
    return in_one_word & np.isin(stems, stems[opposite & in_one_word])


def _nearer_the_opposite(
    rows: np.ndarray, others: np.ndarray, close: np.ndarray, opposite: np.ndarray
) -> np.ndarray:
    """What is clearly closer to a word's opposite is an opposite too: increase, decrease, reduce."""
    opposed = np.flatnonzero(opposite & (close >= 1))
    opposed = opposed[np.argsort(close[opposed])]
    opposite_of = np.full(others.max(initial=0) + 1, -1)
    opposite_of[others[opposed]], opposite_of[rows[opposed]] = rows[opposed], others[opposed]
    nearer = np.zeros(len(rows), bool)
    for word, other in ((rows, others), (others, rows)):
        doubtful = np.flatnonzero(opposite_of[word] >= 0)
        wanted = undirected(opposite_of[word[doubtful]], other[doubtful])
        place = positions_in(undirected(rows, others), wanted)
        closer = close[place] >= np.maximum(1, close[doubtful] + 0.1)
        nearer[doubtful[(place >= 0) & closer & ~opposite[place]]] = True
    return nearer


def head_terms(words: list[str], forms: pa.Array, pos: np.ndarray, language: Language) -> csr_array:
    """Marks the longest noun that each noun ends with: "acute renal failure" is a "renal failure"."""
    nouns = {words[row]: row for row in np.flatnonzero(has_pos(pos, Pos.NOUN, Pos.UNKNOWN))[::-1].tolist()}
    joiners = language.prepositions | language.genitives  # What follows one is not the head.
    inflected = zip(
        pc.utf8_lower(forms.flatten()).to_pylist(), forms.value_parent_indices().to_pylist(), strict=True
    )
    spelled = {form: row for form, row in inflected if nouns.get(words[row]) == row} | nouns
    found = []
    for word, row in nouns.items():
        pieces = word.split()
        if joined := next((n for n, piece in enumerate(pieces) if n and piece in joiners), 0):
            shorter = [" ".join(pieces[:joined])]
        elif len(pieces) > 1:
            cuts = range(1, len(pieces))
            shorter = [" ".join(pieces[:-n] if language.head_comes_first else pieces[n:]) for n in cuts]
        else:
            shorter = [word[n:] for n in range(3, len(word) - 3)] if language.joins_compounds else []
        if (head := next((spelled[one] for one in shorter if one in spelled), None)) is not None:
            found.append((row, head))
    rows, heads = np.array(found, np.int32).reshape(-1, 2).T
    return csr_array((np.ones(len(rows), np.uint8), (rows, heads)), shape=(len(words),) * 2)
