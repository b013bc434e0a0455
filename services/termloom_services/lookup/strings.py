"""Arrow arrays of strings, asked as numpy would be."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


def strings(values: Iterable[str]) -> pa.Array:
    return pa.array(values, pa.large_string())


def spelled(values: pa.Array, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(values, pattern).to_numpy(zero_copy_only=False)


def among(values: pa.Array, wanted: Iterable[str]) -> np.ndarray:
    return pc.is_in(values, strings(wanted)).to_numpy(zero_copy_only=False)
