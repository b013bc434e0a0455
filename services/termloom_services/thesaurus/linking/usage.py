"""How the corpus uses each stem, which shows that "renal" can stand for "kidney"."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from termloom_services.annotation import Text
from termloom_services.arrays.strings import encode, fold_all, positions
from termloom_services.corpus.samples import SegmentedCorpus
from termloom_services.sets.profiles.embedding import WordVectors, centred
from termloom_services.thesaurus.linking.stemming import stems_of
from termloom_services.thesaurus.linking.swapping import listed_together, swapped
from termloom_services.vectors.neighbours import nearest
from termloom_services.vectors.sparse import count_pairs
from termloom_services.vectors.sparse_neighbours import pair_dots
from termloom_services.vectors.store import row_products, unit_rows
from termloom_shared.plain import Progress, no_progress

_FEW_PASSAGES = 3
_PASSAGE_SENTENCES = 50
_UNLIKE, _MOST_ALIKE = 0.2, 0.9
_NEAREST, _LEAST_LIKENESS = 10, 0.3


@dataclass(frozen=True)
class StemUsage:
    """A row a stem, and a last, empty one for those that the corpus lacks."""

    stems: pa.Array
    vectors: np.ndarray  # word2vec's, of length 1.
    passages: csr_array  # Unit rows.
    swaps: csr_array  # A column a stem, as in the next. See swapping.py.
    listed: csr_array
    spread: np.ndarray  # In how many passages it is.
    passage_starts: (
        np.ndarray
    )  # Each one's first token in the corpus. It is a document, or a part of a long one.

    def passage_of(self, tokens: np.ndarray) -> np.ndarray:
        """For tokens that are in the sample."""
        return (np.searchsorted(self.passage_starts, tokens, side="right") - 1).astype(np.int32)

    def rows(self, stems: pa.Array) -> np.ndarray:
        return (positions(stems, self.stems) % len(self.spread)).astype(np.int32)

    def weights(self, rows: np.ndarray) -> np.ndarray:
        """Inverse document frequencies."""
        return (0.5 + np.log((1 + self.passages.shape[1]) / (1 + self.spread[rows]))).astype(np.float32)

    def likeness(self, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        """From 0 to 1. Beside swaps, it takes both like contexts, which "liver" has too, and passages."""
        cosines = row_products(self.vectors[rows], self.vectors[others])
        close, shared = cosines > _UNLIKE, np.zeros(len(rows), np.float32)
        shared[close] = pair_dots(self.passages, rows[close], others[close])
        trust = [self.spread[one] / (self.spread[one] + _FEW_PASSAGES) for one in (rows, others)]
        alike = np.minimum(1.5 * np.sqrt(cosines.clip(0) * shared) * trust[0] * trust[1], 1)
        swaps, listed = (cells[rows, others] if len(rows) else 0 for cells in (self.swaps, self.listed))
        return np.minimum(1 - (1 - alike) * (1 - swaps), _MOST_ALIKE) * (1 - listed)

    def substitutes(self, rows: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The places in both of the stems that can stand for each other, and their likeness."""
        close, _ = nearest(self.vectors[rows], self.vectors[others], _NEAREST)
        near = count_pairs(np.indices(close.shape)[0].ravel(), close.ravel(), (len(rows), len(others)))
        one, other = (near + self.swaps[rows][:, others]).nonzero()
        likeness = self.likeness(rows[one], others[other])
        kept = (likeness >= _LEAST_LIKENESS) & (rows[one] != others[other])
        return one[kept], other[kept], likeness[kept]


def _passages(text: Text) -> np.ndarray:
    sentences = np.arange(len(text.repeated))
    document = text.tokens.document_of(sentences)
    opens = (sentences - np.searchsorted(document, document)) % _PASSAGE_SENTENCES == 0
    return (np.cumsum(opens) - 1).astype(np.int32)


def describe_stems(
    corpus: SegmentedCorpus, learned: WordVectors, *, progress: Progress = no_progress
) -> StemUsage:
    sample = corpus.sample()
    text, tokens, passage = sample.text, sample.text.tokens, _passages(sample.text)
    stems, stem = encode(stems_of(fold_all(tokens.forms), text.language))
    stem, shape = stem[tokens.form], (len(stems) + 1, int(passage.max(initial=0)) + 1)
    passages = count_pairs(stem, tokens.per_token(passage), shape)
    passages.data, spread = np.log1p(passages.data), np.diff(passages.indptr)
    forms = count_pairs(
        stem, learned.rows(sample.vocabulary.key)[tokens.form], (shape[0], len(learned.vectors))
    )
    return StemUsage(
        stems=stems,
        vectors=centred(forms @ learned.vectors),
        passages=unit_rows(passages),
        swaps=swapped(text, stem, tokens.per_token(passage), shape[0]),
        listed=listed_together(text, stem, spread),
        spread=spread,
        passage_starts=sample.tokens.rows(tokens.sentence_starts[np.unique(passage, return_index=True)[1]]),
    )
