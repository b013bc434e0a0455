"""Which concepts the corpus mentions in the same passages as a term, or in brackets beside it."""

import numpy as np
from scipy.sparse import csr_array

from termloom_services.annotation import Pos, Text
from termloom_services.arrays.groups import join
from termloom_services.arrays.strings import among
from termloom_services.corpus.matching import Matches
from termloom_services.thesaurus.linking.index import SchemeIndex
from termloom_services.vectors.sparse import count_pairs

_OPENING, _CLOSING = ("(", "（"), (")", "）", ",", ";")
_USES_A_GLOSS = 10
_MODIFIERS = (Pos.ADJ, Pos.NOUN, Pos.PROPN)


def shared_passages(index: SchemeIndex, term: np.ndarray, passage: np.ndarray, terms: int) -> csr_array:
    """A row a term: the cosine of its passages with each concept's, as if both had one more."""
    own = count_pairs(term, passage, (terms, index.passages.shape[0])).sign()
    shared = (own @ index.passages).tocsr()
    sizes = np.repeat(np.diff(own.indptr) + 1, np.diff(shared.indptr))
    shared.data /= np.sqrt(sizes * (index.spread[shared.indices] + 1))
    return shared


def glossed(text: Text, index: SchemeIndex, found: Matches, terms: int) -> csr_array:
    """A row a `phrase` of `found`: up to 1 for a concept as in "Aldomet (methyldopa)", or the reverse.

    One gloss in many uses may be an example: "objects (tables)".
    """
    before, inside = _bracketed(text, found, index.mentions)
    concept, term = _bracketed(text, index.mentions, found)
    glosses = count_pairs(np.append(before, term), np.append(inside, concept), (terms, len(index.spread)))
    uses = np.repeat(np.bincount(found.phrase, minlength=terms), np.diff(glosses.indptr))
    glosses.data = np.minimum(1, glosses.data * _USES_A_GLOSS / uses)
    return glosses


def _bracketed(text: Text, outer: Matches, inner: Matches) -> tuple[np.ndarray, np.ndarray]:
    """The phrases of each pair. The outer one must not be just the end of a longer name."""
    tokens = text.tokens
    outer = outer.take(among(tokens.forms, _OPENING)[tokens.form.take(outer.end, mode="clip")])
    previous = np.maximum(outer.start - 1, 0)
    is_tail = np.isin(text.tags.pos[previous], _MODIFIERS) | among(tokens.forms, "-")[tokens.form[previous]]
    outer = outer.take(~is_tail | (outer.start == 0))
    inner = inner.take(among(tokens.forms, _CLOSING)[tokens.form.take(inner.end, mode="clip")])
    one, other = join(outer.end + 1, inner.start)
    return outer.phrase[one], inner.phrase[other]
