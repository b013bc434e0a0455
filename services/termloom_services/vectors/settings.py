"""The settings of word2vec, apart from the trainer so that naming them compiles nothing."""

from dataclasses import dataclass
from typing import Literal

FINAL_LEARNING_RATE = 0.0001


@dataclass(frozen=True)
class Word2Vec:
    """The hyperparameters of word2vec."""

    architecture: Literal["skipgram", "cbow"] = "skipgram"
    dimensions: int = 128
    window: int = 5
    negatives: int = 5
    hierarchical: bool = False  # Hierarchical softmax in place of negative sampling.
    sample: float = 1e-3  # Words with a larger share of the text are thinned out; 0 keeps all.
    epochs: int = 5
    learning_rate: float | None = None
    seed: int = 1
    threads: int | None = None  # At most; by default all idle cores. Only one repeats its result exactly.

    @property
    def first_learning_rate(self) -> float:
        return self.learning_rate or (0.05 if self.architecture == "cbow" else 0.025)
