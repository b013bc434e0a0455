"""Vectors of lemmas, for the methods that compare verbs. The default method needs none."""

import numpy as np

from termloom_services.annotation import Pos
from termloom_services.arrays.groups import numbered
from termloom_services.arrays.strings import compact
from termloom_services.corpus.contexts import NO_WORD, Contexts
from termloom_services.corpus.matching import Matches
from termloom_services.corpus.samples import CORPUS, SegmentedCorpus
from termloom_services.corpus.vocabulary import settle_lemmas
from termloom_services.parts import Part
from termloom_services.vectors.settings import Word2Vec
from termloom_services.vectors.store import Vectors
from termloom_shared.plain import Progress

LEMMA_VECTORS = Part("lemma-vectors", Vectors, f"{__name__}:train_lemma_vectors", (CORPUS,), version=3)

_UPDATES = 3_000_000  # A small corpus is read often enough to make this many.
_NEVER_THINNED = 250  # Occurrences. With fewer, vectors would stay at their random start.


def train_lemma_vectors(corpus: SegmentedCorpus, *, progress: Progress) -> Vectors:
    """From dependency contexts, or from windows where nothing is parsed."""
    from termloom_services.vectors import word2vec  # Loads numba.

    sample = corpus.sample()
    text, lemmas = sample.text, settle_lemmas(sample.text, sample.vocabulary)
    keys, lemma = compact(lemmas.spellings, lemmas.of_token)
    counts = np.bincount(lemma, minlength=len(keys))
    word = np.where((counts[lemma] > 1) & (text.tags.pos != Pos.PUNCT), lemma, NO_WORD).astype(np.int32)
    size = max(len(word), 1)
    settings = Word2Vec(epochs=int(np.clip(_UPDATES // size, 3, 30)), sample=max(1e-3, _NEVER_THINNED / size))
    token = np.flatnonzero((word != NO_WORD) & text.tokens.per_token(text.parses.covered & ~text.repeated))
    rows, contexts, _ = Contexts(text, word.take, Matches(word[token], token, token + 1)).dependencies()
    if len(rows):
        matrix = word2vec.train_pairs(rows, numbered(contexts)[1], len(keys), settings, progress=progress)
    else:
        matrix = word2vec.train(word, text.tokens.sentence_starts, len(keys), settings, progress=progress)
    return Vectors(keys, matrix, counts)
