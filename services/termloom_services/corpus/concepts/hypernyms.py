"""What the text says that each term is a kind or an instance of."""

from dataclasses import dataclass

import numpy as np

from termloom_services.corpus.concepts.definitions import DEFINITIONS
from termloom_services.corpus.samples import CORPUS
from termloom_services.parts import Part


@dataclass(frozen=True)
class Hypernyms:
    """A row a pair of ids in the term index, ordered by `narrower`, the likeliest first."""

    narrower: np.ndarray  # int32
    broader: np.ndarray
    count: np.ndarray  # int32: the sentences that state it; 0 if only the term's siblings suggest it.
    chance: np.ndarray  # float32


HYPERNYMS = Part(
    "hypernyms",
    Hypernyms,
    "termloom_services.corpus.concepts.stating:find_hypernyms",
    (CORPUS, DEFINITIONS),
    version=7,
)
