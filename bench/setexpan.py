"""SetExpan (Shen et al., ECML PKDD 2017), with the settings of its authors' release.

Its skip-grams, weights, context selection and rank ensemble, on Termloom's terms. The coarse types from
Probase are left out: they are not in the corpus.
"""

import numpy as np
from scipy.sparse import csr_array

from termloom_services.arrays.keys import sequence_keys
from termloom_services.arrays.ranges import spread
from termloom_services.corpus.terms.index import TERMS
from termloom_services.corpus.terms.listing import COMPLETE
from termloom_services.corpus.words import WORDS
from termloom_services.parts import TEXT, Model
from termloom_services.vectors.sparse import count_pairs

WINDOWS = ((1, 1), (2, 1), (3, 1), (1, 3), (2, 2), (1, 2))  # Tokens before and after.
FEWEST_ENTITIES, MOST_ENTITIES = 3, 30  # That a useful skip-gram occurs with.
CORE_FEATURES, SAMPLES, SAMPLE_RATE, RANKED = 200, 30, 0.6, 30


class SetExpan:
    def __init__(self, model: Model) -> None:
        self._words, self._terms, tokens = model.get(WORDS), model.get(TERMS), model.get(TEXT).tokens
        terms = self._terms
        kept = terms.whole & (terms.completeness >= COMPLETE)[terms.owner()]
        owner, start, end = terms.owner()[kept], terms.start[kept], terms.end[kept]
        sentence = tokens.sentence_of(start)
        first, last = tokens.sentence_starts[sentence], tokens.sentence_starts[sentence + 1]
        hashes = [
            sequence_keys(tokens.form, np.maximum(start - before, first), start) * np.uint64(2 * number + 3)
            + sequence_keys(tokens.form, end, np.minimum(end + after, last))
            for number, (before, after) in enumerate(WINDOWS)
        ]
        grams, gram = np.unique(np.concatenate(hashes), return_inverse=True)
        weights = count_pairs(np.tile(owner, len(WINDOWS)), gram, (len(terms), len(grams)))
        rarity = np.log(len(np.unique(owner)) / weights.sum(axis=0)).clip(0)
        weights.data = np.log1p(weights.data) * rarity[weights.indices]
        entities = np.bincount(weights.indices, minlength=len(grams))
        self._weights = weights[:, (entities >= FEWEST_ENTITIES) & (entities <= MOST_ENTITIES)]
        self._by_gram = self._weights.T.tocsr()

    def propose(self, accepted: list[str], rejected: list[str]) -> list[str]:
        """One iteration, by mean reciprocal rank."""
        seeds, refused = (
            ids[ids >= 0] for ids in (self._terms.ids(self._words, one) for one in (accepted, rejected))
        )
        strength = self._weights[seeds].sum(axis=0)
        core = self._by_gram[
            np.argsort(-strength, kind="stable")[: min(CORE_FEATURES, np.count_nonzero(strength))]
        ]
        samples = np.random.default_rng(0).random((core.shape[0], SAMPLES)) < SAMPLE_RATE
        similarity = _jaccard_with_seeds(core, seeds, samples)
        similarity[seeds] = similarity[refused] = 0
        reciprocal_ranks = np.zeros(len(similarity))
        candidates = np.flatnonzero(similarity.any(axis=1))
        for column in similarity[candidates].T:
            best = np.argsort(-column, kind="stable")[: min(RANKED, np.count_nonzero(column))]
            reciprocal_ranks[candidates[best]] += 1 / np.arange(1, len(best) + 1)
        order = np.argsort(-reciprocal_ranks, kind="stable")[: np.count_nonzero(reciprocal_ranks)]
        return self._terms.term.take(order).to_pylist()


def _jaccard_with_seeds(core: csr_array, seeds: np.ndarray, samples: np.ndarray) -> np.ndarray:
    """For each term and sample of skip-grams, the sum of its weighted Jaccard similarities with the seeds."""
    size, held = core.shape[1], core[:, seeds].tocoo()
    holding, entry = spread(core.indptr[held.row], core.indptr[held.row + 1])
    pairs, pair = np.unique(
        core.indices[entry].astype(np.int64) * size + seeds[held.col[holding]], return_inverse=True
    )
    lesser = np.minimum(core.data[entry], held.data[holding])
    shared = csr_array((lesser, (pair, held.row[holding])), (len(pairs), core.shape[0])) @ samples
    totals = core.T @ samples
    similarity = np.zeros_like(totals)
    np.add.at(
        similarity,
        pairs // size,
        shared / np.maximum(totals[pairs // size] + totals[pairs % size] - shared, 1e-9),
    )
    return similarity
