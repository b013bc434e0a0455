"""A wording that no seed or judgement speaks for is not sure, however well its arguments and shape fit.

"Y relieved by X" has the shape of "Y induced by X", and often the same pairs.
"""

import numpy as np

from termloom_services.relations.candidates.features import FeatureKind, kind_of
from termloom_services.relations.candidates.index import Candidates
from termloom_services.relations.learning.regression import Labels

_UNATTESTED = 0.6  # What is left of a confidence's lead over even chances.


def attested_features(candidates: Candidates, labels: Labels) -> np.ndarray:
    """A mask of the features that count for the relation more than against it."""
    rows = labels.rows
    balance = labels.sampled + labels.positive - labels.negative
    return balance[rows] @ (candidates.features[rows] > 0) > 0


def tempered(confidence: np.ndarray, candidates: Candidates, attested: np.ndarray) -> np.ndarray:
    """A wording is attested as a whole, or by each word on its path."""
    kind = kind_of(candidates.feature_keys)
    whole, word = np.isin(kind, (FeatureKind.PATTERN, FeatureKind.BETWEEN)), kind == FeatureKind.PATH_WORD
    columns = np.column_stack([whole & attested, word & attested, word & ~attested]).astype(np.float32)
    has_whole, has_known, has_unknown = (candidates.features @ columns > 0).T
    return np.where(
        has_whole | (has_known & ~has_unknown),
        confidence,
        np.minimum(confidence, 0.5 + _UNATTESTED * (confidence - 0.5)),
    )
