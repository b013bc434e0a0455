"""The codes that a vocabulary suggests for a set's mentions."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa

from termloom_services.arrays.groups import positions_in
from termloom_services.corpus.matching import Occurrences
from termloom_shared.plain import Json

_SUGGESTIONS = pa.list_(pa.struct({"code": pa.string(), "name": pa.string(), "score": pa.float64()}))


@dataclass(frozen=True)
class MentionCodes:
    """It quotes the vocabulary alone, so that no purge need look at it."""

    spans: np.ndarray  # int64, sorted: see Occurrences.span_keys.
    row: np.ndarray  # int32 a span: its place in `suggestions`.
    suggestions: pa.Array  # The last are empty.

    @classmethod
    def of(cls, spans: np.ndarray, row: np.ndarray, suggestions: Sequence[list[Json]]) -> Self:
        return cls(spans, row, pa.array([*suggestions, []], _SUGGESTIONS))

    def added_to(self, mentions: Iterable[Json], found: Occurrences) -> Iterator[Json]:
        """`mentions` describe those that were `found`."""
        rows = np.append(self.row, len(self.suggestions) - 1)[positions_in(self.spans, found.span_keys())]
        used, place = np.unique(rows, return_inverse=True)
        suggestions = self.suggestions.take(used).to_pylist()
        for mention, at in zip(mentions, place, strict=True):
            yield mention | {"suggested_codes": suggestions[at]}
