"""A vocabulary's names as the corpus's pretrained encoder sees them. They outlast the corpus's builds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from termloom_services.reading.schemes.scheme import ConceptScheme
from termloom_services.vectors.encoder import Encoder
from termloom_services.vectors.neighbours import nearest
from termloom_services.vectors.store import unit_rows
from termloom_shared.plain import Progress, no_progress

_NAMES_A_STEP, _COMMON_WORDS = 16_384, 1_000


@dataclass(frozen=True)
class EncodedNames:
    encoder: str
    mean: np.ndarray
    vectors: np.ndarray  # float16 unit rows, less the mean.

    def encode(self, names: Sequence[str]) -> np.ndarray:
        return unit_rows(_encoded(self.encoder, names) - self.mean)

    def nearest(self, queries: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
        """Each query's number, k times, and those of the closest names."""
        names, scores = np.zeros((len(queries), 0), np.int32), np.zeros((len(queries), 0), np.float32)
        for start in range(0, len(self.vectors), _NAMES_A_STEP):
            found, cosines = nearest(queries, self.vectors[start : start + _NAMES_A_STEP], k)
            names, scores = np.hstack([names, found + start]), np.hstack([scores, cosines])
            best = np.argsort(-scores, axis=1, kind="stable")[:, :k]
            names, scores = np.take_along_axis(names, best, 1), np.take_along_axis(scores, best, 1)
        return np.nonzero(np.isfinite(scores))[0], names[np.isfinite(scores)]


def encode_names(
    scheme: ConceptScheme, *, encoder: str, language: str, progress: Progress = no_progress
) -> EncodedNames:
    names = scheme.name.to_pylist()
    vectors = np.zeros((len(names), _encoded(encoder, []).shape[1]), np.float16)
    steps = [slice(start, start + _NAMES_A_STEP) for start in range(0, len(names), _NAMES_A_STEP)]
    for some in steps:
        progress(some.start, len(names))
        vectors[some] = _encoded(encoder, names[some])
    # Common words steady the mean of a small or narrow vocabulary, whose names would else lose their theme.
    common = _encoded(encoder, _common_words(language))
    total = vectors.sum(axis=0, dtype=np.float64) + common.sum(axis=0)
    mean = (total / (len(vectors) + len(common))).astype(np.float32)
    for some in steps:
        vectors[some] = unit_rows(vectors[some] - mean)
    return EncodedNames(encoder, mean, vectors)


def _common_words(language: str) -> list[str]:
    import wordfreq

    return wordfreq.top_n_list(
        language if language in wordfreq.available_languages() else "en", _COMMON_WORDS
    )


def _encoded(encoder: str, names: Sequence[str]) -> np.ndarray:
    return Encoder.named(encoder).encode([name.lower() for name in names])
