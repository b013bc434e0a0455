"""Everything that the corpus says about each pair of words, and the odds of synonymy that follow."""

from dataclasses import dataclass

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import LCSseq
from scipy.sparse import csr_array

from termloom_services.thesaurus.default.candidates import WordPairs
from termloom_services.thesaurus.default.patterns import Patterns
from termloom_services.thesaurus.default.profiles import WordProfiles
from termloom_services.thesaurus.default.spelling import Shape
from termloom_services.vectors.sparse_neighbours import pair_dots
from termloom_services.vectors.store import unit_rows
from termloom_shared.plain import Progress

_OF_SHAPE = {
    Shape.ALIKE: 1.3,
    Shape.EXTENDED: 2,
    Shape.OTHER_ROLE: -0.3,
    Shape.REORDERED: 2,
    Shape.VARIANT: 4,
}


@dataclass(frozen=True)
class PairFeatures:
    """What speaks for or against synonymy, with a value for each candidate pair."""

    one_word: np.ndarray  # Both are a plain run of letters.
    shape: np.ndarray
    letters: np.ndarray  # The share that they have in common, in order.
    count: np.ndarray  # Of the rarer word.
    grammar: np.ndarray
    sentences: np.ndarray
    passages: np.ndarray
    dispersion: np.ndarray
    alias: np.ndarray
    contrast: np.ndarray
    listed: np.ndarray
    coordinated: np.ndarray  # Times, by "and", "or" and in lists.
    coordination: np.ndarray  # The same, as a share of their occurrences.
    partnership: np.ndarray  # The same, as a share of all that they are coordinated with.
    listing: np.ndarray  # How often each of them is coordinated with anything.
    same_lists: np.ndarray  # How alike the words are that they are coordinated with.


def pair_features(
    pairs: WordPairs,
    words: list[str],
    count: np.ndarray,
    shapes: csr_array,
    profiles: WordProfiles,
    patterns: Patterns,
    progress: Progress,
) -> PairFeatures:
    row, target, size = pairs.row, pairs.target, len(words)
    spelled = np.array(words, object)
    together = (patterns.joined + patterns.listed)[:size, :size]
    coordinated, with_any = pairs.at(together), together.sum(axis=1)

    alphabetic = np.array([word.isalpha() for word in words], bool)

    def mean_of(values: np.ndarray) -> np.ndarray:
        values = values.astype(np.float32)
        return np.sqrt(values[row] * values[target])

    def cosine(matrix: csr_array) -> np.ndarray:
        return pair_dots(matrix, row, target, progress=progress)

    return PairFeatures(
        one_word=alphabetic[row] & alphabetic[target],
        shape=pairs.at(shapes),
        letters=process.cpdist(spelled[row], spelled[target], scorer=LCSseq.normalized_similarity),
        count=np.minimum(count[row], count[target]).astype(np.float32),
        grammar=cosine(profiles.grammar),
        sentences=cosine(profiles.sentences),
        passages=cosine(profiles.passages),
        dispersion=mean_of(profiles.dispersion),
        alias=pairs.at(patterns.alias),
        contrast=pairs.at(patterns.contrast),
        listed=pairs.at(patterns.listed),
        coordinated=coordinated,
        coordination=coordinated / mean_of(count),
        partnership=coordinated / mean_of(with_any + 2),
        listing=mean_of(with_any / (count + 10)),
        same_lists=cosine(unit_rows(together.log1p())),
    )


def synonym_odds(pairs: WordPairs, features: PairFeatures) -> np.ndarray:
    """Log odds. Each feature adds to or takes from what the contexts say."""
    odds = 4.5 * np.log(pairs.closeness) + 1.5 * pairs.topical - 0.3 * np.log(1.02 - features.grammar) - 4.5
    # Rare words, and words that come in bursts, resemble others by chance.
    odds += 0.5 * np.log(np.minimum(features.count, 30) / 30) + np.log(features.dispersion)
    # Synonyms share passages, but seldom a sentence or a list. Siblings and opposites share both.
    odds += 40 * np.minimum(features.passages, 0.025) - 10 * np.minimum(features.sentences, 0.1)
    odds -= (
        0.7 * np.log1p(50 * features.coordination)
        + np.log1p(features.contrast)
        + 1.5 * np.minimum(features.listing, 1)
    )
    odds += np.log1p(features.alias)
    odds += np.array([_OF_SHAPE.get(shape, 0) for shape in Shape], np.float32)[features.shape]
    odds += (
        3
        * np.maximum(features.letters - 0.35, 0)
        * (features.one_word & (features.shape != Shape.OTHER_ROLE))
    )
    if pairs.encoded is not None:
        odds = 0.6 * (odds + 4) + 8 * pairs.encoded - 3
    return odds
