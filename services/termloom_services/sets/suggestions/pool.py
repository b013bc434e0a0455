"""The terms that classes are looked for among, and how alike they are."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from termloom_services.annotation import Pos, Text
from termloom_services.arrays.strings import among, regex_mask
from termloom_services.corpus.contexts import Contexts
from termloom_services.corpus.terms.index import TermIndex
from termloom_services.corpus.terms.listing import COMPLETE
from termloom_services.corpus.terms.ranking import RankedTerms
from termloom_services.languages.language import get_language
from termloom_services.sets.profiles.store import Profiles
from termloom_services.sets.profiles.traits import TRAITS
from termloom_services.sets.profiles.views import COARSE_VIEWS
from termloom_services.vectors.sparse import used_columns
from termloom_services.vectors.store import unit_rows

_SMALLEST, _TERMS = 8, 4000
_OFTEN, _FEWEST = 3, 500  # Rare terms look alike for lack of contexts, so they only fill a small pool up.
_OFTEN_WHOLE, _OCCURRENCES = 4, 50
_OTHER_PREPOSITION = 0.3
_BESIDE = 2  # Terms that share half their sentences are not alike at all.
_JOINED, _LIKELY = 0.3, 0.5
_FLAWS, _MOSTLY = ("no noun", "rarely whole", "fragment", "tiny"), 0.7
# Times the weights of an expansion. Terms that merely share an ending or a part of speech are no class.
_SPARSE_VIEWS: dict[str, float] = {"neighbours": 2, "governors": 2, "topics": 5, "conjuncts": 1, "letters": 1}
_DENSE_VIEWS = {"word2vec": 2, "themes": 2, "contexts": 1.5, "conjunct contexts": 0.5}
_DENSE_VIEWS |= dict.fromkeys(COARSE_VIEWS, 0.5)
_USAGE_VIEWS = ("word2vec", "contexts")


@dataclass(frozen=True)
class Pool:
    """A *row* is a position in `ids`."""

    ids: np.ndarray  # In the term index.
    count: np.ndarray
    words: csr_array  # A column for each word that it has.
    keyness: np.ndarray  # The chance that it is a term of the domain.
    prior: np.ndarray  # How well formed and attested it is.
    relational: np.ndarray  # The share of its uses that a genitive follows, as in "the onset of".
    usage: np.ndarray  # See `usage_of`.
    likeness: np.ndarray  # Of each row to each other; 0 to itself.
    listed: np.ndarray  # How strongly the text's lists tie the two.
    uses: Contexts  # Some occurrences of each row.

    def __len__(self) -> int:
        return len(self.ids)


def gather_pool(
    text: Text,
    terms: TermIndex,
    profiles: Profiles,
    ranked: RankedTerms,
    stated: csr_array,
    aliases: np.ndarray,
) -> Pool | None:
    """Key terms, and first those that the text lists or classifies. `aliases` has pairs: full name, other."""
    ids, counts, chances = (column[ranked.ids >= 0] for column in (ranked.ids, ranked.counts, ranked.chances))
    flaws = profiles.traits[ids][:, [list(TRAITS).index(trait) for trait in _FLAWS]]
    complete = terms.completeness[ids]  # "liver" mostly modifies a noun, but often enough it stands alone.
    sound = ((complete >= COMPLETE) | (complete * counts >= _OFTEN_WHOLE)) & (flaws < _MOSTLY).all(axis=1)
    sound &= regex_mask(terms.term.take(ids), r"\pL\pM*\pL|\p{Han}")  # Not "i.p." or "\t".
    ties = (np.diff(profiles.conjuncts.indptr)[ids] > 0).astype(int) + (np.diff(stated.indptr)[ids] > 0)
    sound &= counts + ties // 2 >= np.sort(counts[sound])[-_FEWEST:].min(initial=_OFTEN)
    sound &= ~np.isin(ids, aliases[np.isin(aliases[:, 0], ids[sound]), 1])
    best = np.flatnonzero(sound)[np.argsort(-(chances * (1 + ties))[sound], kind="stable")[:_TERMS]]
    ids = ids[best]
    if len(ids) < _SMALLEST:
        return None
    uses = Contexts(text, text.tokens.form.take, terms.occurrences(ids, _OCCURRENCES))
    following, inside = uses.beside(1)
    genitive = among(text.tokens.forms, get_language(text.language).genitives)[text.tokens.form[following]]
    linked = np.maximum(genitive, _OTHER_PREPOSITION * (text.tags.pos[following] == Pos.ADP))
    governs = np.bincount(uses.phrase, inside * linked, len(ids))
    listed = profiles.conjuncts[ids][:, ids].toarray()
    return Pool(
        ids=ids,
        count=terms.count[ids],
        words=profiles.sparse[ids][:, slice(*profiles.views["words"])],
        keyness=chances[best],
        prior=profiles.prior[ids],
        relational=(governs / np.bincount(uses.phrase, minlength=len(ids))).astype(np.float32),
        usage=usage_of(profiles, ids, ids),
        likeness=_likeness(terms, profiles, ids, listed, stated),
        listed=listed,
        uses=uses,
    )


def lengths_of(terms: TermIndex) -> np.ndarray:
    """In tokens; 0 for a term that has no occurrence in the sample."""
    first = terms.occurrences(np.arange(len(terms)), most=1)
    return np.bincount(first.phrase, first.end - first.start, len(terms))


def usage_of(profiles: Profiles, ids: np.ndarray, pool: np.ndarray) -> np.ndarray:
    """Unit vectors of the terms' contexts alone, less what the pool's terms have in common."""
    columns = np.r_[*(slice(*profiles.views.get(view, (0, 0))) for view in _USAGE_VIEWS)]
    return unit_rows(profiles.dense[ids][:, columns] - profiles.dense[pool][:, columns].mean(axis=0))


def _likeness(
    terms: TermIndex, profiles: Profiles, ids: np.ndarray, listed: np.ndarray, stated: csr_array
) -> np.ndarray:
    weights = np.zeros(profiles.sparse.shape[1], np.float32)
    for view, weight in _SPARSE_VIEWS.items():
        weights[slice(*profiles.views[view])] = weight**0.5
    columns, sparse = used_columns(profiles.sparse[ids])
    sparse.data *= weights[columns][sparse.indices]
    sparse.eliminate_zeros()
    dense = profiles.dense[ids] - profiles.background.rows.dense.mean(axis=0)
    for view, weight in _DENSE_VIEWS.items():
        dense[:, slice(*profiles.views.get(view, (0, 0)))] *= weight**0.5
    likeness = (sparse @ sparse.T).toarray()
    likeness += dense @ dense.T
    # Terms that share sentences but no list have their contexts in common, whatever their kinds.
    _, sentences = used_columns(profiles.sentences[ids])
    beside = (sentences @ sentences.T).tocoo()
    likeness[beside.coords] *= np.where(listed[beside.coords], 1, (1 - _BESIDE * beside.data).clip(0))
    # So do the two words of a compound, such as "serum creatinine".
    parts = profiles.parts[:, ids].astype(np.float32)
    compounds = parts[np.flatnonzero(lengths_of(terms) == 2)]
    joined = (compounds.T @ compounds).nonzero()
    likeness[joined] *= np.where(listed[joined], 1, _JOINED)
    # "renal failure" is no sibling of "failure", nor "Linux" of "platform".
    narrower, broader = (parts[ids] + (stated[ids][:, ids] >= _LIKELY)).nonzero()
    likeness[narrower, broader] = likeness[broader, narrower] = 0
    np.fill_diagonal(likeness, 0)
    return likeness
