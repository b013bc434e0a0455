"""Parts of speech that spelling alone gives away."""

import numpy as np

from termloom_services.analysis.arrays import matches
from termloom_services.annotation import Pos, Tokens


def guess_pos(language: str, tokens: Tokens) -> np.ndarray:
    """One for each of `tokens.forms`."""
    forms = tokens.forms
    kinds = [matches(forms, r"^\pP+$"), matches(forms, r"^[\pS\pP]+$"), matches(forms, r"^\pN[\pN\pP]*$")]
    return np.select(kinds, [Pos.PUNCT, Pos.SYM, Pos.NUM], Pos.UNKNOWN).astype(np.uint8)
