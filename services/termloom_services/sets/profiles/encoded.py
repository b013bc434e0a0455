"""The view of terms that a pretrained encoder gives, if the corpus has chosen one."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from termloom_services.vectors.encoder import Encoder
from termloom_services.vectors.store import unit_rows
from termloom_shared.plain import Progress, no_progress

_DIMENSIONS = 64
_TERMS_A_STEP = 16_384


@dataclass(frozen=True)
class Projection:
    """From an encoder's vectors to the axes along which a corpus's terms differ most."""

    encoder: str = ""
    mean: np.ndarray = field(default_factory=lambda: np.zeros(0, np.float32))
    axes: np.ndarray = field(default_factory=lambda: np.zeros((0, 0), np.float32))

    def apply(self, vectors: np.ndarray) -> np.ndarray:
        return unit_rows((vectors - self.mean) @ self.axes)

    def encode(self, phrases: Sequence[str], progress: Progress = no_progress) -> np.ndarray:
        """Unit rows, which have no columns without an encoder."""
        rows = np.zeros((len(phrases), self.axes.shape[1]), np.float32)
        for start in range(0, len(phrases) if self.encoder else 0, _TERMS_A_STEP):
            progress(start, len(phrases))
            some = slice(start, start + _TERMS_A_STEP)
            rows[some] = self.apply(Encoder.named(self.encoder).encode(list(phrases[some])))
        return rows


@dataclass(frozen=True)
class EncodedTerms:
    """A unit row for each of the commonest terms."""

    projection: Projection
    vectors: np.ndarray


def fit_projection(terms: pa.Array, encoder: str, progress: Progress = no_progress) -> EncodedTerms:
    """PCA of the commonest terms. Each axis is scaled by its spread, as the first ones part the classes."""
    common = Encoder.named(encoder).encode(terms[:_TERMS_A_STEP].to_pylist(), progress=progress)
    mean = common.sum(axis=0) / max(1, len(common))
    variances, axes = np.linalg.eigh((common - mean).T.astype(float) @ (common - mean) / max(1, len(common)))
    axes = (axes * np.sqrt(variances.clip(0)))[:, ::-1][:, :_DIMENSIONS]
    projection = Projection(encoder, mean, axes.astype(np.float32))
    return EncodedTerms(projection, projection.apply(common))
