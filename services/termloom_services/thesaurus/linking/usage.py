"""How the corpus uses each stem, which shows that "renal" can stand for "kidney"."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from termloom_services.annotation import Text
from termloom_services.arrays.strings import encode, fold_all, positions
from termloom_services.sets.profiles.embedding import centred
from termloom_services.sets.profiles.store import WordVectors
from termloom_services.thesaurus.linking.stemming import stems_of
from termloom_services.vectors.sparse import count_pairs
from termloom_services.vectors.sparse_neighbours import pair_dots
from termloom_services.vectors.store import row_products, unit_rows
from termloom_shared.plain import Progress, no_progress

_FEW_PASSAGES = 3
_PASSAGE_SENTENCES = 50
_UNLIKE = 0.2


@dataclass(frozen=True)
class StemUsage:
    """A row a stem, and a last, empty one for those that the corpus lacks."""

    stems: pa.Array
    vectors: np.ndarray  # word2vec's, of length 1.
    passages: csr_array  # Unit rows.
    spread: np.ndarray  # In how many passages it is.
    passage: np.ndarray  # int32 a sentence: its document, or a part of a long one.

    def rows(self, stems: pa.Array) -> np.ndarray:
        return (positions(stems, self.stems) % len(self.spread)).astype(np.int32)

    def weights(self, rows: np.ndarray) -> np.ndarray:
        """Inverse document frequencies."""
        return (0.5 + np.log((1 + self.passages.shape[1]) / (1 + self.spread[rows]))).astype(np.float32)

    def likeness(self, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        """From 0 to 1. It takes both the same contexts, which "liver" has too, and the same passages."""
        cosines = row_products(self.vectors[rows], self.vectors[others])
        close, shared = cosines > _UNLIKE, np.zeros(len(rows), np.float32)
        shared[close] = pair_dots(self.passages, rows[close], others[close])
        trust = [self.spread[one] / (self.spread[one] + _FEW_PASSAGES) for one in (rows, others)]
        return np.minimum(1.5 * np.sqrt(cosines.clip(0) * shared) * trust[0] * trust[1], 0.9)


def _passages(text: Text) -> np.ndarray:
    sentences = np.arange(len(text.repeated))
    document = text.tokens.document_of(sentences)
    opens = (sentences - np.searchsorted(document, document)) % _PASSAGE_SENTENCES == 0
    return (np.cumsum(opens) - 1).astype(np.int32)


def describe_stems(text: Text, learned: WordVectors, *, progress: Progress = no_progress) -> StemUsage:
    tokens, passage = text.tokens, _passages(text)
    stems, stem = encode(stems_of(fold_all(tokens.forms), text.language))
    shape = len(stems) + 1, int(passage.max(initial=0)) + 1
    passages = count_pairs(stem[tokens.form], tokens.per_token(passage), shape)
    passages.data = np.log1p(passages.data)
    forms = count_pairs(stem[tokens.form], learned.row[tokens.form], (shape[0], len(learned.vectors)))
    vectors = centred(forms @ learned.vectors)
    return StemUsage(stems, vectors, unit_rows(passages), np.diff(passages.indptr), passage)
