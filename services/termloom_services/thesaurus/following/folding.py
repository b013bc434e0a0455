"""What the default method says of an increment's words, without weighing all pairs anew."""

from functools import partial

import numpy as np
from scipy.sparse import csr_array

from termloom_services.annotation import Pos, has_pos
from termloom_services.corpus.concepts.defining import define
from termloom_services.corpus.concepts.stating import weigh_statements
from termloom_services.corpus.concepts.wording import Wording
from termloom_services.corpus.excerpts import CorpusExcerpt
from termloom_services.corpus.terms.index import TERMS
from termloom_services.corpus.words import WORDS
from termloom_services.languages.language import get_language
from termloom_services.parts import Model
from termloom_services.results.thesaurus import DefinedWords, Headwords, Link, Suggestions, ThesaurusTables
from termloom_services.sets.profiles.store import PROFILES
from termloom_services.thesaurus.building import defined_words
from termloom_services.thesaurus.default.links import head_terms
from termloom_services.thesaurus.default.taxonomy import NOMINAL, likeliest_pairs, nouns_spelt, taxonomy_links
from termloom_services.vectors.neighbours import nearest
from termloom_services.vectors.store import unit_rows

_RELATED, _LEAST_COSINE = 3, 0.4
_SEARCHED = 50_000  # The commonest words of a kind.


def read_statements(added: CorpusExcerpt, words: Headwords) -> tuple[DefinedWords, csr_array]:
    """The new text's definitions, and the chance that the column's word is broader than the row's."""
    if not len(added.tokens) or not len(added.terms):
        return DefinedWords.none(), csr_array((len(words),) * 2, dtype=np.float32)

    nouns = partial(nouns_spelt, words, added.terms)
    wording = Wording(added.text, added.words, added.terms)
    found = define(wording)[0]
    stated = weigh_statements(wording, found)
    broader = likeliest_pairs(nouns(stated.narrower), nouns(stated.broader), stated.chance, len(words))
    return defined_words(added.text, found, nouns(found.term)), broader


def taxonomy_of(tables: ThesaurusTables, stated: csr_array, is_new: np.ndarray) -> Suggestions:
    """The links that have a new word at either end."""
    words, size = tables.words, int(np.count_nonzero(tables.words.count))
    names, language = words.term[:size].to_pylist(), get_language(tables.language)
    heads = head_terms(names, words.forms[:size], words.pos[:size], language)
    found = taxonomy_links(stated, heads, tables.vectors, tables.listed, tables.max_suggestions)
    return found.take(is_new[found.row] | is_new[found.target])


def used_alike(model: Model, tables: ThesaurusTables, is_new: np.ndarray) -> Suggestions:
    """The nearest terms by their profiles, and for other words those of their part of speech by vectors.

    Contexts alone do not tell a synonym from a sibling, so they are merely related.
    """
    words, found = tables.words, []
    kind = np.where(has_pos(words.pos, *NOMINAL), Pos.NOUN, words.pos)
    for pos in np.unique(kind[is_new]).tolist():
        rows = np.flatnonzero(tables.listed & (kind == pos))
        rows = rows[(np.arange(len(rows)) < _SEARCHED) | is_new[rows]]
        by_vector = is_new[rows]
        if pos == Pos.NOUN:
            ids = model.get(TERMS).ids(model.get(WORDS), words.term.take(rows).to_pylist())
            terms, by_vector = rows[ids >= 0], by_vector & (ids < 0)
            found += _nearest(terms, model.get(PROFILES).dense[ids[ids >= 0]], is_new[terms])
        found += _nearest(rows, tables.vectors[rows], by_vector)
    return Suggestions.joined(tables.suggestions.take(slice(0)), *found)


def _nearest(rows: np.ndarray, vectors: np.ndarray, asked: np.ndarray) -> list[Suggestions]:
    if not len(asking := np.flatnonzero(asked)):
        return []
    vectors = unit_rows((vectors - vectors.mean(axis=0)) * vectors.any(axis=1, keepdims=True))
    index, cosine = nearest(vectors[asking], vectors, _RELATED, skip=asking)
    query, rank = np.nonzero(cosine >= _LEAST_COSINE)
    score, link = cosine[query, rank].clip(max=1), np.full(len(query), Link.RELATED)
    return [Suggestions.guesses(rows[asking[query]], rows[index[query, rank]], score, link)]
