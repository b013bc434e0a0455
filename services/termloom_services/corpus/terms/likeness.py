"""What candidates have in common: words, spelling and topic."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from termloom_services.annotation import Text
from termloom_services.arrays.groups import best_among, numbered
from termloom_services.arrays.strings import encode, fold_all, strings
from termloom_services.corpus.terms.candidates import TermCandidates
from termloom_services.corpus.terms.roles import Roles
from termloom_services.corpus.words import Words
from termloom_services.languages.stems import stems
from termloom_services.vectors.ngrams import ngram_vectors
from termloom_services.vectors.sparse import count_pairs, ppmi, svd
from termloom_services.vectors.store import unit_rows

_STEM_LETTERS = 6  # Stemmers leave "criminal" and "criminalise" apart.
_WINDOW, _DIMENSIONS, _MOST_TOKENS = 4, 48, 1_000_000
_BEST, _NEAREST = 200, 10


@dataclass(frozen=True)
class Likeness:
    """A row a candidate."""

    stems: csr_array  # Ones for those of its content words.
    spelling: csr_array  # Unit rows of character n-grams.
    sentences: csr_array  # Unit rows of those that it stands in.
    topic: np.ndarray  # Unit rows, by the words that stand near its own.

    def of_relatives(self, chances: np.ndarray) -> np.ndarray:
        """The log of how much likelier than the average those are that share a word with each."""
        holders, usual = self.stems.tocoo(), chances.sum() / max(1, len(chances)) or 1
        others = (self.stems.T @ chances)[holders.col] - chances[holders.row]
        lift = (others / usual + 2) / (self.stems.sum(axis=0)[holders.col] + 1)
        sizes = self.stems.sum(axis=1)
        return np.log((np.bincount(holders.row, lift, len(chances)) + (sizes == 0)) / sizes.clip(1))

    def to_best(self, chances: np.ndarray) -> np.ndarray:
        """How close each one's topic is to the nearest of the likeliest candidates, above the average."""
        best = best_among(chances, chances > 0, _BEST)
        cosines = self.topic @ self.topic[best].T
        cosines[best, np.arange(len(best))] = 0
        nearest = np.sort(cosines, axis=1)[:, -_NEAREST:].sum(axis=1) / _NEAREST
        return centred(nearest)


def describe_likeness(
    text: Text, words: Words, roles: Roles, found: TermCandidates, chosen: np.ndarray
) -> Likeness:
    word, form, content = words.vocabulary.word, text.tokens.form, roles.word & ~roles.function
    owner, held = found.owner[content[found.token]], word[form[found.token[content[found.token]]]]
    # The SVD's random start goes by row, and forms are numbered by how the text was cut into shards.
    used, stem = numbered(held)[0], np.full(len(word), -1, np.int32)
    roots = stems(fold_all(text.tokens.forms.take(used)).to_pylist(), text.language)
    distinct, stem[used] = encode(strings(root[:_STEM_LETTERS] for root in roots))
    own = count_pairs(owner, stem[held], (len(found), len(distinct))).sign()
    topic = unit_rows(own @ _stem_vectors(stem[word][form[chosen & content & ~roles.stop]], len(distinct)))
    sentence = text.tokens.sentence_of(found.sample.start)
    return Likeness(
        own,
        ngram_vectors(found.term.to_pylist(), (4,)),
        unit_rows(count_pairs(found.sample.phrase, sentence, (len(found), len(text.repeated)))),
        unit_rows(centred(topic)),
    )


def centred(values: np.ndarray) -> np.ndarray:
    return values - values.sum(axis=0) / max(1, len(values))


def _stem_vectors(stream: np.ndarray, size: int) -> np.ndarray:
    """By PPMI and SVD, which need far less text than word2vec. A long text is sampled throughout."""
    stream = stream[np.arange(len(stream)) // 100 % (1 + len(stream) // _MOST_TOKENS) == 0]
    steps = range(1, _WINDOW + 1)
    left, right = [stream[:-step] for step in steps], [stream[step:] for step in steps]
    pairs = count_pairs(np.concatenate(left), np.concatenate(right), (size, size))
    return unit_rows(svd(unit_rows(ppmi(pairs + pairs.T)), _DIMENSIONS))
