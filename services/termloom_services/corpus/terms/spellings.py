"""How the corpus spells each term."""

from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termloom_services.annotation import Tokens
from termloom_services.arrays.keys import sequence_keys
from termloom_services.arrays.masks import after
from termloom_services.arrays.ranges import offsets_of, spread
from termloom_services.arrays.strings import regex_mask
from termloom_services.corpus.matching import Matches
from termloom_services.corpus.terms.roles import Roles

_MOST_FORMS = 20
_OCCURRENCES_AT_ONCE = 500_000


def spellings(tokens: Tokens, roles: Roles, found: Matches, size: int) -> tuple[pa.Array, pa.Array]:
    """Each term's commonest spelling, and a list of its others."""
    marks = regex_mask(tokens.forms, "^《$"), regex_mask(tokens.forms, "^》$")
    spaced = tokens.form * 2 + (after(roles.glued) & ~after(roles.opens))
    firsts = np.unique(np.searchsorted(found.phrase, found.phrase[::_OCCURRENCES_AT_ONCE]))
    batches = (found.take(slice(*bounds)) for bounds in pairwise([*firsts, len(found)]))
    distinct = Matches.joined(
        [_distinct(tokens, roles, spaced, _with_marks(tokens, *marks, batch)) for batch in batches]
    )
    rank = (
        np.arange(len(distinct)) - offsets_of(np.bincount(distinct.phrase, minlength=size))[distinct.phrase]
    )
    distinct, rank = distinct.take(rank <= _MOST_FORMS), rank[rank <= _MOST_FORMS]
    term, written = distinct.phrase, _written(tokens, roles, distinct.start, distinct.end)
    others = offsets_of(np.bincount(term[rank > 0], minlength=size))
    return written.filter(rank == 0), pa.LargeListArray.from_arrays(others, written.filter(rank > 0))


def _with_marks(tokens: Tokens, opening: np.ndarray, closing: np.ndarray, found: Matches) -> Matches:
    """Chinese title marks are part of a spelling."""
    titled = (found.start > 0) & opening[tokens.form[found.start - 1]]
    titled &= (found.end < len(tokens.form)) & closing[tokens.form.take(found.end, mode="clip")]
    return Matches(found.phrase, found.start - titled, found.end + titled)


def _distinct(tokens: Tokens, roles: Roles, spaced: np.ndarray, found: Matches) -> Matches:
    """One occurrence of each spelling, by term and then commonest first."""
    keys = sequence_keys(spaced, found.start, found.end - 1) + tokens.form[found.end - 1].astype(np.uint64)
    encoded = pa.array(keys).dictionary_encode()
    spelling = encoded.indices.to_numpy()
    sample = np.zeros(len(encoded.dictionary), np.int64)
    sample[spelling[::-1]] = np.arange(len(spelling))[::-1]
    # A capital at the start of a sentence says little.
    votes = np.bincount(spelling, np.where(roles.opens[found.start], 0.3, 1))
    return found.take(sample[np.lexsort((-votes, found.phrase[sample]))])


def _written(tokens: Tokens, roles: Roles, start: np.ndarray, end: np.ndarray) -> pa.Array:
    owner, token = spread(start, end)
    forms = tokens.forms.cast(pa.large_string())
    nothing, space = (pa.scalar(value, pa.large_string()) for value in ("", " "))
    gaps = pc.if_else(pa.array(roles.glued[token] | (token == start[owner])), nothing, space)
    pieces = pc.binary_join_element_wise(gaps, forms.take(tokens.form[token]), nothing)
    return pc.binary_join(pa.LargeListArray.from_arrays(offsets_of(end - start), pieces), nothing)
