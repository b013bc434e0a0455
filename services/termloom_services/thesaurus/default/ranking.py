"""The default method and, given an encoder's vectors, the method `encoder`."""

import re
from unicodedata import normalize

import numpy as np
import pyarrow.compute as pc
from scipy.sparse import csr_array
from scipy.special import expit

from termloom_services.annotation import Pos, has_pos
from termloom_services.arrays.groups import pair_keys, ranks
from termloom_services.arrays.strings import regex_mask
from termloom_services.languages.language import Language, get_language
from termloom_services.results.thesaurus import Link, Suggestions
from termloom_services.thesaurus.default.candidates import best_first, find_pairs, word_groups
from termloom_services.thesaurus.default.features import pair_features, synonym_odds
from termloom_services.thesaurus.default.lexicon import Lexicon
from termloom_services.thesaurus.default.links import NO_LINK, head_terms, link_pairs
from termloom_services.thesaurus.default.patterns import Patterns
from termloom_services.thesaurus.default.profiles import WordProfiles
from termloom_services.thesaurus.default.senses import number_senses
from termloom_services.thesaurus.default.spelling import Shape, kindred_pairs
from termloom_services.thesaurus.filters import far_enough
from termloom_services.thesaurus.options import Options
from termloom_shared.plain import Progress

# In log odds.
_LIKELY, _HOPELESS, _SURE = -3.7, -6.0, 1.5
_SURE_COUNT = 20
_MOST_SIBLINGS = 5


def suggest(
    language_code: str,
    lexicon: Lexicon,
    profiles: WordProfiles,
    patterns: Patterns,
    topics: np.ndarray,
    encoded: np.ndarray | None,
    listed: np.ndarray,
    options: Options,
    progress: Progress,
) -> Suggestions:
    language, size = get_language(language_code), len(profiles.dispersion)
    words = pc.utf8_lower(lexicon.words.term[:size]).to_pylist()
    pos = lexicon.words.pos[:size]
    count = lexicon.words.count[:size]
    group = word_groups(pos)
    shapes = _symmetric(kindred_pairs(words, group, pos == 0, language), size)
    heads = head_terms(words, lexicon.words.forms[:size], pos, language)
    stated = (patterns.alias + patterns.broader + patterns.whole)[:size, :size].floor() + heads
    pairs = find_pairs(
        profiles.contexts, topics[:size], encoded, group, listed[:size], shapes + stated + stated.T, progress
    )
    features = pair_features(pairs, words, count, shapes, profiles, patterns, progress)
    odds = synonym_odds(pairs, features)
    link = link_pairs(pairs, features, odds, words, pos, topics, patterns, heads, language)

    plain = (
        (link == Link.SYNONYM)
        & features.one_word
        & (features.count >= _SURE_COUNT)
        & (features.contrast == 0)
    )
    # Opposites are used as alike as synonyms, so contexts alone never make a pair sure. Nor does a noun's
    # ending, which may turn a person into an office.
    kindred = np.isin(features.shape, (Shape.ALIKE, Shape.EXTENDED))
    plain &= (features.alias > 0) | (kindred & has_pos(pos[pairs.row], Pos.ADJ, Pos.ADV, Pos.VERB))
    # A search engine gets from "bright color" to "bright colour" by the rule for the one word.
    spaces = np.array([word.count(" ") for word in words])
    by_its_words = (spaces[pairs.row] > 0) & (spaces[pairs.row] == spaces[pairs.target])
    # "Walter" and "Walther" are two people, unlike "Hong Kong" and "Hongkong".
    letters = np.unique(
        [re.sub(r"[\W_]", "", normalize("NFD", word)) for word in words], return_inverse=True
    )[1]
    other_name = (pos[pairs.row] == Pos.PROPN) & (letters[pairs.row] != letters[pairs.target])
    sure = ((link == Link.VARIANT) & ~by_its_words & ~other_name) | (plain & (odds >= _SURE))
    odds = np.where(link == Link.VARIANT, np.maximum(odds, 2), odds)
    score = np.where(link <= Link.LONG_FORM, expit(odds), np.minimum(pairs.closeness / 2, 1)).astype(
        np.float32
    )
    found = Suggestions(pairs.row, pairs.target, score, link, np.zeros_like(link), (~sure).astype(np.uint8))
    alike = np.where(
        features.coordinated > 0, pairs.closeness >= 0.7, (pairs.closeness >= 0.9) & (pairs.topical >= 0.55)
    )
    weak = ((link == Link.SYNONYM) & (odds < _HOPELESS)) | ((link >= Link.SIBLING) & ~alike)
    found = _joined(found.take((link != NO_LINK) & ~weak), _abbreviations(lexicon, listed, language))
    found = found.take(
        far_enough(lexicon.words.term, found.row, found.target, options) & ~_inflects(lexicon, found)
    )
    found = _cut_off(found, lexicon.words.count, options.max_suggestions)
    found.sense[:] = number_senses(found, topics)
    return found


def _symmetric(shapes: dict[tuple[int, int], Shape], size: int) -> csr_array:
    rows, columns = np.array(list(shapes), np.int32).reshape(-1, 2).T
    upper = csr_array((np.array(list(shapes.values()), np.uint8), (rows, columns)), shape=(size, size))
    return upper + upper.T


def _abbreviations(lexicon: Lexicon, listed: np.ndarray, language: Language) -> Suggestions:
    """A definition is safe for a search engine if its short form means nothing else in the corpus."""
    short, long, explained, has_rival = lexicon.abbreviations.T
    words = lexicon.words
    share = explained / words.count[short]
    lowered = pc.utf8_lower(words.term.take(short)).to_pylist()
    position, rows = words.find(lowered, all_forms=True)
    homographs = np.bincount(position, words.count[rows] * (rows != short[position]), len(short))
    # A search engine lowercases, so "CAT" would catch the cats.
    is_word = np.bincount(
        position, regex_mask(words.term.take(rows), r"^\p{Ll}+$") * (words.count[rows] > 1), len(short)
    )
    unmistakable = (5 * homographs <= words.count[short]) & (is_word + has_rival == 0)
    unmistakable &= ~np.isin(lowered, list(language.stop_words))
    length = np.array([len(one) for one in lowered])
    enough = share >= np.select([length > 3, length == 3], [0.5, 0.75], 0.95)
    sure = enough & unmistakable & ((length > 2) | (explained >= 10))
    link = np.repeat(np.array([Link.LONG_FORM, Link.ABBREVIATION], np.uint8), len(short))
    score = np.tile(0.5 + 0.45 * share, 2).astype(np.float32)
    both = Suggestions(
        np.append(short, long),
        np.append(long, short),
        score,
        link,
        link * 0,
        np.tile(~sure, 2).astype(np.uint8),
    )
    return both.take(listed[both.target])


def _joined(found: Suggestions, certain: Suggestions) -> Suggestions:
    """In order. Of two suggestions of one word, the certain one stays."""
    both = Suggestions(*map(np.append, vars(certain).values(), vars(found).values()))
    both = both.take(np.unique(pair_keys(both.row, both.target), return_index=True)[1])
    return both.take(best_first(both.row, both.score + (both.link <= Link.LONG_FORM)))


def _inflects(lexicon: Lexicon, found: Suggestions) -> np.ndarray:
    """The lemmatizer has left one of the two apart, though it is a form of the other elsewhere."""
    words = lexicon.words
    used = np.unique(np.append(found.row, found.target))
    position, base = words.find(words.term.take(used).to_pylist(), all_forms=True)
    known = np.append(pair_keys(used[position], base), pair_keys(base, used[position]))
    return np.isin(pair_keys(found.row, found.target), known)


def _cut_off(found: Suggestions, count: np.ndarray, limit: int) -> Suggestions:
    """Besides the likely synonyms, a word keeps its best guess, and a common word its best two."""
    guesses = 1 + (count[found.row] >= 20)
    rank = np.zeros(len(found.row), np.int64)
    for same in (
        found.link <= Link.LONG_FORM,
        *(found.link == link for link in Link if link > Link.LONG_FORM),
    ):
        rank[same] = ranks(found.row[same])
    unlikely = (found.link == Link.SYNONYM) & (found.score < expit(_LIKELY)) & (rank >= guesses)
    most = np.where(found.link <= Link.LONG_FORM, limit, min(limit, _MOST_SIBLINGS))
    return found.take(~unlikely & (rank < most))
