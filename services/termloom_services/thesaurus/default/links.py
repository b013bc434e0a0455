"""Tells synonyms from variants, opposites, broader terms, parts and mere siblings."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from termloom_services.annotation import Pos, has_pos
from termloom_services.languages.language import Language
from termloom_services.results.thesaurus import Link
from termloom_services.thesaurus.default.candidates import WordPairs, row_dots, values_at, word_groups
from termloom_services.thesaurus.default.features import PairFeatures
from termloom_services.thesaurus.default.patterns import Patterns
from termloom_services.thesaurus.default.spelling import Shape

NO_LINK = 255
_SAME_TOPIC = 0.65


def link_pairs(
    pairs: WordPairs,
    features: PairFeatures,
    odds: np.ndarray,
    words: list[str],
    pos: np.ndarray,
    topics: np.ndarray,
    patterns: Patterns,
    heads: csr_array,
    language: Language,
) -> np.ndarray:
    """A Link or NO_LINK for each pair. `heads` marks (term, the shorter term that it is a kind of)."""
    row, target, shape, close = pairs.row, pairs.target, features.shape, pairs.closeness
    name, quality = pos[row] == Pos.PROPN, has_pos(pos[row], Pos.ADJ, Pos.ADV)
    numbers = np.unique([" ".join(re.findall(r"\d+", word)) for word in words], return_inverse=True)[1]
    numbered = np.array([any(map(str.isdigit, word)) for word in words], bool)
    other_number = (numbers[row] != numbers[target]) & numbered[row] & numbered[target]

    negated = (shape == Shape.OPPOSITE) & (close + 0.25 * quality + 0.3 * (features.coordinated > 0) >= 0.85)
    contrasted = (features.contrast + quality * (features.coordinated >= 5) >= 2) & (close >= 0.7)
    # Nouns are often set against a mere sibling, so the contrast must be their usual meeting.
    contrasted &= (pos[row] != Pos.NOUN) | (features.contrast >= np.maximum(3, 0.3 * features.coordinated))
    exclusive = (features.partnership >= 0.08) & (4 * features.listed <= features.coordinated)
    opposite = ~name & (negated | (contrasted & exclusive))

    def directed(counts: csr_array, likely: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        up, down = pairs.at(counts), values_at(counts, target, row)
        sound = (np.maximum(up, down) >= 2) | ((np.maximum(up, down) >= 1) & likely)
        return sound & (up > 2 * down), sound & (down > 2 * up)

    broader, narrower = directed(patterns.broader, (pairs.topical >= 0.5) & (odds < -2.5))
    whole, part = directed(patterns.whole, pairs.topical >= 0.55)
    # In a language that joins compounds, a word's last part often stands for all of it.
    stands_for = language.joins_compounds & (close >= 1) & features.one_word
    is_head, has_head = (
        values_at(heads, *ends).astype(bool) & ~stands_for for ends in ((row, target), (target, row))
    )

    kindred = np.isin(shape, (Shape.EXTENDED, Shape.REORDERED)) & ~name
    equated = (features.alias > features.coordinated) & ((features.alias >= 2) | (close >= 1))
    in_lists = (features.listed >= 2) & (features.coordination >= 0.02)
    of_a_class = ((features.same_lists >= 0.35) | (features.listing >= 0.35)) & (odds < -2) & ~quality
    sibling = (name | in_lists | of_a_class | (features.contrast >= 2)) & ~kindred & ~equated

    rules = [
        (shape == Shape.INFLECTED, NO_LINK),
        (other_number, Link.SIBLING),
        ((shape == Shape.VARIANT) & (close >= np.where(features.count < 20, 0.6, 0.8)), Link.VARIANT),
        (opposite, Link.ANTONYM),
        ((is_head | has_head) & (pairs.topical < 0.3), NO_LINK),
        (is_head, Link.BROADER),
        (has_head, Link.NARROWER),
        (broader & ~equated & (pos[target] != Pos.PROPN), Link.BROADER),
        (narrower & ~equated & ~name, Link.NARROWER),
        (whole, Link.WHOLE),
        (part, Link.PART),
        (word_groups(pos[row]) != word_groups(pos[target]), NO_LINK),
        (sibling, Link.SIBLING),
        ((shape == Shape.OTHER_ROLE) & (odds < -2), Link.RELATED),
    ]
    link = np.select([fits for fits, _ in rules], [found for _, found in rules], Link.SYNONYM).astype(
        np.uint8
    )
    _follow_opposites(link, pairs, len(words))
    _inherit(
        link,
        pairs,
        words,
        topics,
        equated | ((close >= 1.25) & (features.coordinated == 0) & (features.count >= 20)),
    )
    return link


def _follow_opposites(link: np.ndarray, pairs: WordPairs, size: int) -> None:
    """What is clearly closer to a word's opposite is an opposite too: increase, decrease, reduce."""
    opposed = np.flatnonzero((link == Link.ANTONYM) & (pairs.closeness >= 1))
    opposed = opposed[np.argsort(pairs.closeness[opposed])]
    opposite = np.full(size, -1)
    opposite[pairs.row[opposed]] = pairs.target[opposed]
    doubtful = np.flatnonzero((link == Link.SYNONYM) & (opposite[pairs.row] >= 0))
    place = pairs.find(opposite[pairs.row[doubtful]], pairs.target[doubtful])
    closer = pairs.closeness[place] >= np.maximum(1, pairs.closeness[doubtful] + 0.1)
    link[doubtful[(place >= 0) & closer & (link[place] == Link.SYNONYM)]] = Link.ANTONYM


def _inherit(
    link: np.ndarray, pairs: WordPairs, words: list[str], topics: np.ndarray, equated: np.ndarray
) -> None:
    """Two terms that differ in one word are to each other what those words are."""
    pieces = [re.split("[ -]", word) for word in words]
    length = np.array([len(some) for some in pieces])
    row_of = {word: row for row, word in reversed(list(enumerate(words)))}
    comparable = (length[pairs.row] > 1) & (length[pairs.row] == length[pairs.target])
    found = []
    for pair in np.flatnonzero(comparable & np.isin(link, (Link.SYNONYM, Link.SIBLING))).tolist():
        differing = [
            (a, b) for a, b in zip(pieces[pairs.row[pair]], pieces[pairs.target[pair]], strict=True) if a != b
        ]
        if len(differing) == 1:
            found.append((pair, *(row_of.get(word, -1) for word in differing[0])))
    pair_of, a, b = np.array(found, np.int64).reshape(-1, 3).T
    place = pairs.find(a, b)
    of_words = np.where(place >= 0, link[place], Link.SYNONYM)
    alike = (a >= 0) & (b >= 0) & (row_dots(topics, a, b) >= _SAME_TOPIC) & (of_words == Link.SYNONYM)
    alike &= (place < 0) | (pairs.closeness[place] >= 1)
    kept = np.isin(of_words, (Link.VARIANT, Link.ANTONYM))
    link[pair_of] = np.select(
        [kept, alike | (equated[pair_of] & (of_words == Link.SYNONYM))],
        [of_words, link[pair_of]],
        Link.SIBLING,
    )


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
