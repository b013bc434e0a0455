"""The odds that each candidate is a term of the domain, before anyone has judged."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from termloom_services.corpus.samples import CORPUS
from termloom_services.corpus.terms.likeness import Likeness
from termloom_services.parts import Part


@dataclass(frozen=True)
class Termhood:
    """A row a candidate."""

    term: pa.Array
    forms: pa.Array
    spellings: np.ndarray  # How many it has, whatever their case.
    ids: np.ndarray  # In the term index, or -1.
    keys: np.ndarray  # See Words.keys.
    matches: np.ndarray  # In the whole corpus.
    log_odds: np.ndarray  # -inf for one that is no commoner here than in the background corpus.
    signals: np.ndarray  # float32: those that make up `log_odds`, standardised.
    likeness: Likeness
    against: str  # "corpus", "general" or, for a language without a frequency list, "nothing".


TERMHOOD = Part(
    "termhood",
    Termhood,
    "termloom_services.corpus.terms.weighing:weigh_terms",
    (CORPUS,),
    version=6,
)
