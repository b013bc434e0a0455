"""How the corpus spells each term."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termloom_services.annotation import Tokens
from termloom_services.lookup.keys import sequence_keys
from termloom_services.lookup.matching import Matches
from termloom_services.lookup.ranges import offsets_of, spread
from termloom_services.lookup.strings import spelled
from termloom_services.terms.roles import Roles, after, before

_MOST_FORMS = 20


def spellings(tokens: Tokens, roles: Roles, found: Matches, size: int) -> tuple[pa.Array, pa.Array]:
    """Each term's commonest spelling, and a list of its others."""
    opening, closing = (spelled(tokens.forms, f"^{mark}$")[tokens.form] for mark in "《》")
    titled = before(opening)[found.start] & after(closing)[found.end - 1]
    start, end = found.start - titled, found.end + titled
    spaced = tokens.form * 2 + (after(roles.glued) & ~after(roles.opens))
    keys = sequence_keys(spaced, start, end - 1) + tokens.form[end - 1].astype(np.uint64)
    encoded = pa.array(keys).dictionary_encode()
    spelling = encoded.indices.to_numpy()
    sample = np.zeros(len(encoded.dictionary), np.int64)
    sample[spelling[::-1]] = np.arange(len(spelling))[::-1]
    # A capital at the start of a sentence says little.
    votes = np.bincount(spelling, np.where(roles.opens[start], 0.3, 1))
    sample = sample[np.lexsort((-votes, found.phrase[sample]))]
    term = found.phrase[sample]
    rank = np.arange(len(term)) - offsets_of(np.bincount(term, minlength=size))[term]
    kept = rank <= _MOST_FORMS
    sample, term, rank = sample[kept], term[kept], rank[kept]
    written = _written(tokens, roles, start[sample], end[sample])
    others = offsets_of(np.bincount(term[rank > 0], minlength=size))
    return written.filter(rank == 0), pa.LargeListArray.from_arrays(others, written.filter(rank > 0))


def _written(tokens: Tokens, roles: Roles, start: np.ndarray, end: np.ndarray) -> pa.Array:
    owner, token = spread(start, end)
    forms = tokens.forms.cast(pa.large_string())
    nothing, space = (pa.scalar(value, pa.large_string()) for value in ("", " "))
    gaps = pc.if_else(pa.array(roles.glued[token] | (token == start[owner])), nothing, space)
    pieces = pc.binary_join_element_wise(gaps, forms.take(tokens.form[token]), nothing)
    return pc.binary_join(pa.LargeListArray.from_arrays(offsets_of(end - start), pieces), nothing)
