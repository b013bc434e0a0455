"""The stored form of a user's word list."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa


@dataclass(frozen=True)
class WordList:
    """An uploaded list of words, as it is stored."""

    words: pa.Array
    pos: np.ndarray  # uint8 a word: Pos.
    sources: list[str]  # Its dictionaries' titles and licences.
