"""word2vec with hierarchical softmax, trained by gensim."""

from itertools import pairwise

import numpy as np
from gensim.models import word2vec

from termloom_services.vectors.settings import FINAL_LEARNING_RATE, Word2Vec
from termloom_shared.cores import cores
from termloom_shared.plain import Progress

_ROUND_TOKENS = 200_000


def train_hierarchical(
    tokens: np.ndarray,
    sentence_starts: np.ndarray,
    counts: np.ndarray,
    settings: Word2Vec,
    progress: Progress,
) -> np.ndarray:
    """Trains in short rounds, because gensim cannot be stopped in the middle of one."""
    vectors = np.zeros((len(counts), settings.dimensions), np.float32)
    seen = np.flatnonzero(counts)
    if len(seen) < 2:
        return vectors
    model = word2vec.Word2Vec(
        vector_size=settings.dimensions,
        window=settings.window,
        sample=settings.sample,
        sg=settings.architecture == "skipgram",
        hs=1,
        negative=0,
        min_count=1,
        alpha=settings.first_learning_rate,
        seed=settings.seed,
    )
    # gensim mistakes a key that is an integer for a row, and then leaves words out of its tree.
    model.build_vocab_from_freq({str(word): int(counts[word]) for word in seen})
    # gensim drops the rest of a longer sentence.
    cuts = np.union1d(sentence_starts, np.arange(0, len(tokens), word2vec.MAX_WORDS_IN_BATCH))
    rounds = np.array_split(np.arange(len(cuts) - 1), -(-len(tokens) // _ROUND_TOKENS)) * settings.epochs
    rates = np.linspace(settings.first_learning_rate, FINAL_LEARNING_RATE, len(rounds) + 1)
    for number, (sentences, (first_rate, last_rate)) in enumerate(zip(rounds, pairwise(rates), strict=True)):
        progress(number, len(rounds))
        batch = [
            list(map(str, tokens[cuts[sentence] : cuts[sentence + 1]].tolist())) for sentence in sentences
        ]
        model.min_alpha_yet_reached = first_rate
        with cores.threads(settings.threads) as model.workers:
            model.train(
                batch, total_examples=len(batch), epochs=1, start_alpha=first_rate, end_alpha=last_rate
            )
    vectors[list(map(int, model.wv.index_to_key))] = model.wv.vectors
    return vectors
