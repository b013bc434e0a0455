"""A corpus's terms, commonest first."""

from collections.abc import Iterator

import numpy as np
import pyarrow.compute as pc

from termloom_services.annotation import Entity
from termloom_services.corpus.terms.index import TermIndex
from termloom_shared.plain import Json
from termloom_shared.spelling import fold

COMPLETE = 0.5  # Below this completeness a term is likely a fragment or a chance run of words.

_BATCH = 10_000
_KINDS = [None if kind == Entity.NONE else kind.name.lower() for kind in Entity]


def select_terms(
    terms: TermIndex, min_count: int = 1, fragments: bool = False, contains: str = ""
) -> np.ndarray:
    chosen = (terms.matches >= min_count) & (fragments | (terms.completeness >= COMPLETE))
    if contains:
        chosen &= pc.match_substring(terms.folded, fold(contains)).to_numpy(zero_copy_only=False)
    ids = np.flatnonzero(chosen)
    return ids[np.argsort(-terms.matches[ids], kind="stable")]


def describe_terms(terms: TermIndex, ids: np.ndarray) -> Iterator[Json]:
    for batch in np.split(ids, range(_BATCH, len(ids), _BATCH)):
        columns = (
            terms.term.take(batch).to_pylist(),
            terms.forms.take(batch).to_pylist(),
            terms.matches[batch].tolist(),
            terms.kind[batch].tolist(),
            (terms.completeness[batch] >= COMPLETE).tolist(),
        )
        for term, forms, count, kind, complete in zip(*columns, strict=True):
            yield {"term": term, "forms": forms, "count": count, "kind": _KINDS[kind], "complete": complete}
