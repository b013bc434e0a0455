"""Terms that look like what a user typed."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz import process
from rapidfuzz.distance import OSA

from termloom_services.corpus.terms.index import TermIndex
from termloom_shared.plain import Json
from termloom_shared.spelling import fold

_LEAST_SIMILARITY = 0.6
_MOST_COMPARED = 20_000


def complete(terms: TermIndex, prefix: str, limit: int = 10) -> list[Json]:
    """The commonest terms that start with the prefix, then those with a later word that does."""
    prefix = fold(prefix) + " " * prefix.endswith(" ")
    ids = _best(terms, pc.indices_nonzero(pc.starts_with(terms.folded, prefix)).to_numpy(), limit)
    if len(ids) < limit:
        later = pc.indices_nonzero(pc.match_substring(terms.folded, " " + prefix)).to_numpy()
        ids += _best(terms, np.setdiff1d(later, np.array(ids, later.dtype)), limit - len(ids))
    return [terms.entry(term) for term in ids]


def nearest(terms: TermIndex, phrase: str, limit: int = 5) -> list[str]:
    """The terms that are the fewest typing errors away."""
    return [terms.term[term].as_py() for term in nearest_spellings(terms.folded, phrase, limit)]


def nearest_spellings(folded: pa.Array, phrase: str, limit: int) -> list[int]:
    """The rows of the folded spellings that are most like the phrase."""
    phrase = fold(phrase)
    lengths = pc.utf8_length(folded).to_numpy()
    ids = np.flatnonzero(np.abs(lengths - len(phrase)) <= 2 + len(phrase) // 10)
    if len(ids) > _MOST_COMPARED:  # A slip rarely spoils both ends of a word.
        spellings = folded.take(ids)
        alike = pc.or_(pc.starts_with(spellings, phrase[:1]), pc.ends_with(spellings, phrase[-2:]))
        ids = ids[alike.to_numpy(zero_copy_only=False)]
    found = process.extract(
        phrase,
        folded.take(ids).to_pylist(),
        scorer=OSA.normalized_similarity,
        limit=limit,
        score_cutoff=_LEAST_SIMILARITY,
    )
    return [int(ids[place]) for _, _, place in found]


def _best(terms: TermIndex, ids: np.ndarray, limit: int) -> list[int]:
    weight = terms.matches[ids] * terms.completeness[ids]
    return ids[np.argsort(-weight, kind="stable")[:limit]].tolist()
