"""The sentences that say what a term means."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from termloom_services.corpus.samples import CORPUS
from termloom_services.parts import Part


@dataclass(frozen=True)
class Definitions:
    """The best one of each term that has any, ordered by term."""

    term: np.ndarray  # int32: its id in the term index.
    text: pa.Array
    sentence: np.ndarray  # int32: the sentence that `text` is, or starts in.


DEFINITIONS = Part(
    "definitions",
    Definitions,
    "termloom_services.corpus.concepts.defining:find_definitions",
    (CORPUS,),
    version=4,
)
