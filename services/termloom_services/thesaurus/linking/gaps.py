"""The corpus's concepts that a vocabulary lacks."""

from collections.abc import Sequence

import numpy as np

from termloom_services.arrays.strings import positions
from termloom_services.parts import Model
from termloom_services.thesaurus.linking.linker import Linker, names_of
from termloom_services.thesaurus.linking.parents import heads, likely_parents
from termloom_shared.plain import Json

_AT_ONCE, _SUGGESTIONS = 1_000, 3
_SURELY = 0.95
_SHOWN = ("term", "aliases", "forms", "count")


def find_gaps(model: Model, linker: Linker, concepts: Sequence[Json], limit: int, below: float) -> Json:
    """The first that have no `code` of the vocabulary, and whose chances of one sum to less than `below`."""
    uncoded = positions([one["code"] or "" for one in concepts], linker.scheme.code) < 0
    rows: list[int] = []
    for start in range(0, len(concepts), _AT_ONCE):
        if len(rows) < limit:
            batch = start + np.flatnonzero(uncoded[start : start + _AT_ONCE])
            totals = _chances_of_any(linker, names_of([concepts[row] for row in batch.tolist()]))
            rows += batch[totals < below].tolist()
    lacking = [concepts[row] for row in rows[:limit]]
    chances = linker.link(names := names_of(lacking))
    columns = (
        lacking,
        likely_parents(model, linker, names, chances),
        linker.suggestions(chances, _SUGGESTIONS),
    )
    gaps = [
        {name: one[name] for name in _SHOWN} | {"parent": parent, "suggested_codes": codes}
        for one, parent, codes in zip(*columns, strict=True)
    ]
    return {"gaps": gaps, "checked": rows[limit - 1] + 1 if len(rows) >= limit else len(concepts)}


def _chances_of_any(linker: Linker, groups: list[list[str]]) -> np.ndarray:
    """The code of "server" may do for "standby server", but the vocabulary still lacks that."""
    chances, names = linker.link(groups), [(row, name) for row, own in enumerate(groups) for name in own]
    totals, of_head = chances.sum(axis=1), (chances * heads(linker, names, len(groups)).sign()).sum(axis=1)
    return totals - np.where(of_head < _SURELY, of_head, 0)
