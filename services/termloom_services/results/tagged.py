"""The mentions that an open set's tagger found."""

from dataclasses import dataclass

import numpy as np

from termloom_services.corpus.matching import Occurrences

CUTOFF = 0.4  # What counts as a mention by default. F1 is best at about half of itself.
FLOOR = 0.1  # Less likely mentions are not kept.


@dataclass(frozen=True)
class Tagged(Occurrences):
    """Mentions that do not overlap, in the text's order. `phrase` is the member's number, or -1 for none."""

    confidence: np.ndarray  # float32, from FLOOR to 1.
