"""Trains word2vec on arrays of ids, on the cores that are idle."""

from collections.abc import Callable

import numpy as np

from termloom_services.arrays.simd import aligned_zeros, as_rows
from termloom_services.vectors import kernels
from termloom_services.vectors.settings import FINAL_LEARNING_RATE, Word2Vec
from termloom_services.vectors.threads import run_steps
from termloom_shared.errors import InvalidInput
from termloom_shared.plain import Progress, no_progress

_LONGEST_CHUNK = 1 << 16
_BRIEF_WORK = 4_000_000  # Tokens. One thread takes a second for them, and repeats its result exactly.
_FEWEST_CHUNKS = 64  # The learning rate falls from chunk to chunk, so short texts get short chunks.


def train(
    tokens: np.ndarray,
    sentence_starts: np.ndarray,
    size: int,
    settings: Word2Vec,
    *,
    progress: Progress = no_progress,
) -> np.ndarray:
    """A vector for each id in range(size), zero if it never occurs. Tokens of -1 are skipped."""
    tokens = np.ascontiguousarray(tokens, np.int32).view()
    tokens.flags.writeable = False  # Mapped and fresh arrays then share one compiled kernel.
    counts = _count(tokens, size)
    if not counts.any():
        return np.zeros((size, settings.dimensions), np.float32)
    if settings.hierarchical:
        from termloom_services.vectors.hierarchical import train_hierarchical

        return train_hierarchical(tokens, sentence_starts, counts, settings, progress)

    network = _Network(counts, counts, settings)
    keep = _keep_rates(counts, settings.sample)
    opens_sentence = np.zeros(len(tokens) + 1, bool)
    opens_sentence[sentence_starts] = True
    kernel = kernels.cbow if settings.architecture == "cbow" else kernels.skipgram

    def learn(chunk: slice, random: np.random.Generator, rate: float) -> None:
        chance = random.random(len(tokens[chunk]), np.float32)
        words, starts = kernels.thin_out(tokens[chunk], opens_sentence[chunk], keep, chance)
        reach = random.integers(1, settings.window + 1, len(words), np.int32)
        scratch = as_rows(aligned_zeros(max(2 * settings.window + 1, kernels.GROUP), settings.dimensions))
        kernel(*network.matrices, scratch, words, starts, reach, *network.negatives(random), rate)

    return network.fit(learn, len(tokens), progress)


def train_pairs(
    terms: np.ndarray,
    contexts: np.ndarray,
    size: int,
    settings: Word2Vec,
    *,
    progress: Progress = no_progress,
) -> np.ndarray:
    """Skip-gram on any (term, context) pairs, such as dependency arcs. Pairs with a -1 are skipped."""
    order = np.flatnonzero((terms >= 0) & (contexts >= 0))
    if not len(order):
        return np.zeros((size, settings.dimensions), np.float32)
    np.random.default_rng(settings.seed).shuffle(order)
    terms, contexts = terms[order].astype(np.int32), contexts[order].astype(np.int32)
    term_counts, context_counts = _count(terms, size), np.bincount(contexts)
    network = _Network(term_counts, context_counts, settings)
    keep_term, keep_context = (
        _keep_rates(counts, settings.sample) for counts in (term_counts, context_counts)
    )

    def learn(chunk: slice, random: np.random.Generator, rate: float) -> None:
        keep = keep_term[terms[chunk]] * keep_context[contexts[chunk]]
        kept = random.random(len(keep), np.float32) < keep
        chosen = terms[chunk][kept], contexts[chunk][kept]
        kernels.pairs(*network.matrices, *chosen, *network.negatives(random), rate)

    return network.fit(learn, len(terms), progress)


class _Network:
    """word2vec's input and output matrices, and its table for negative sampling."""

    def __init__(self, input_counts: np.ndarray, output_counts: np.ndarray, settings: Word2Vec) -> None:
        self.settings, dimensions = settings, settings.dimensions
        random = np.random.default_rng(settings.seed)
        inputs = aligned_zeros(len(input_counts), dimensions)
        self.vectors = inputs[:, :dimensions]
        random.random(dtype=np.float32, out=inputs)
        inputs -= 0.5
        inputs *= np.where(input_counts > 0, 2 / dimensions, 0).astype(np.float32)[:, None]
        inputs[:, dimensions:] = 0
        self.matrices = as_rows(inputs), as_rows(aligned_zeros(len(output_counts), dimensions))

        weights = output_counts**0.75
        length = np.clip(64 * np.count_nonzero(weights), 1 << 16, 1 << 25)
        copies = np.diff(np.round(np.cumsum(weights) * length / weights.sum()), prepend=0).astype(np.int64)
        self.noise = np.repeat(np.arange(len(weights), dtype=np.int32), copies)
        random.shuffle(self.noise)

    def negatives(self, random: np.random.Generator) -> tuple[np.ndarray, int, int]:
        return self.noise, int(random.integers(len(self.noise))), self.settings.negatives

    def fit(
        self, learn: Callable[[slice, np.random.Generator, float], None], length: int, progress: Progress
    ) -> np.ndarray:
        """Visits the chunks of the input in a new order each epoch, while the learning rate falls."""
        settings = self.settings
        span = int(np.clip(length // _FEWEST_CHUNKS, 1024, _LONGEST_CHUNK))
        epochs = np.tile(np.arange(0, length, span), (settings.epochs, 1))
        starts = np.random.default_rng(settings.seed).permuted(epochs, axis=1).ravel()
        rates = np.linspace(settings.first_learning_rate, FINAL_LEARNING_RATE, len(starts), dtype=np.float32)

        def step(number: int) -> None:
            random = np.random.default_rng((settings.seed, number))
            learn(slice(starts[number], starts[number] + span), random, rates[number])

        threads = settings.threads or (1 if length * settings.epochs < _BRIEF_WORK else None)
        run_steps(step, len(starts), progress, threads)
        if not np.isfinite(self.vectors).all():
            raise InvalidInput(
                "training_diverged",
                f"Training diverged at the learning rate {settings.first_learning_rate}. Lower it.",
            )
        return np.ascontiguousarray(self.vectors)


def _count(ids: np.ndarray, size: int) -> np.ndarray:
    # The kernels check no bounds.
    if len(ids) and not -1 <= ids.min() <= ids.max() < size:
        raise ValueError(f"Ids must lie between -1 and {size - 1}.")
    return np.bincount(ids + 1, minlength=size + 1)[1:]


def _keep_rates(counts: np.ndarray, sample: float) -> np.ndarray:
    """The chance that an occurrence of each id is kept, then 0 for the id -1."""
    ratio = sample * counts.sum() / np.maximum(counts, 1) if sample else np.ones(len(counts))
    return np.append(np.minimum(np.sqrt(ratio) + ratio, 1), 0).astype(np.float32)
