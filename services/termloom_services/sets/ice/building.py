"""Builds ICE's vectors. Terms and words share one space, so that a word can be taken out of a term."""

from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from termloom_services.annotation import Pos, Text
from termloom_services.arrays.groups import grouped, numbered
from termloom_services.arrays.keys import mix
from termloom_services.arrays.ranges import spread, thinned
from termloom_services.arrays.strings import positions, regex_mask
from termloom_services.corpus.contexts import NO_WORD, Contexts
from termloom_services.corpus.matching import Matches
from termloom_services.corpus.samples import SegmentedCorpus
from termloom_services.corpus.terms.index import TermIndex
from termloom_services.sets.ice.algebra import bags_of, row_lengths
from termloom_services.sets.ice.spaces import Bags, Matrix, Space
from termloom_services.vectors.settings import Word2Vec
from termloom_services.vectors.sparse import count_pairs, ppmi
from termloom_services.vectors.store import Vectors, unit_rows
from termloom_services.vectors.word2vec import train, train_pairs
from termloom_shared.plain import Progress

_MOST_OCCURRENCES = 500
# A small corpus gets more passes, up to about this many tokens in all.
_TRAINED_TOKENS, _FEWEST_EPOCHS, _MOST_EPOCHS = 10_000_000, 3, 20


def bag_words(corpus: SegmentedCorpus, terms: TermIndex, *, progress: Progress) -> Bags:
    """A term that the sample lacks has an empty one."""
    sample, vocabulary = corpus.sample(), corpus.words.vocabulary
    text, forms, form = sample.text, corpus.text.tokens.forms, sample.text.tokens.form
    worded = np.flatnonzero(regex_mask(forms, r"[\pL\pN]") & np.isin(vocabulary.word, sample.forms))
    commonest, group = np.unique(vocabulary.word[worded], return_inverse=True)
    word = np.full(len(forms), -1, np.int32)
    word[worded] = group
    first = sample.seen_here(terms).occurrences(np.arange(len(terms)), most=1)
    shape, token_word = (len(terms), len(commonest)), word[sample.forms][form]
    owner, inner = spread(first.start, first.end)
    adjectives = count_pairs(
        first.phrase[owner], np.where(text.tags.pos[inner] == Pos.ADJ, token_word[inner], -1), shape
    )
    counts = np.bincount(group, vocabulary.uses[worded], len(commonest)).astype(np.int64)
    return Bags(
        word,
        forms.take(commonest),
        counts,
        bags_of(text, word[sample.forms], first, shape),
        adjectives.sign(),
    )


def sparse(corpus: SegmentedCorpus, terms: TermIndex, bags: Bags, *, progress: Progress) -> Space:
    """ICE's own vectors: the PPMI of each dependency context."""
    text, terms, bags = _in_sample(corpus, terms, bags)
    rows, contexts, size = _context_pairs(text, terms, bags, progress)
    weights = ppmi(count_pairs(rows, contexts, (size, contexts.max(initial=0) + 1)))
    return _space(weights[: len(terms)], weights[len(terms) :], bags)


def word2vecf(
    corpus: SegmentedCorpus, terms: TermIndex, bags: Bags, *, progress: Progress, **settings: Any
) -> Space:
    text, terms, bags = _in_sample(corpus, terms, bags)
    rows, contexts, size = _context_pairs(text, terms, bags, progress)
    vectors = train_pairs(rows, contexts, size, _training(text, settings), progress=progress)
    return _space(vectors[: len(terms)], vectors[len(terms) :], bags)


def summed(
    corpus: SegmentedCorpus, terms: TermIndex, bags: Bags, *, progress: Progress, **settings: Any
) -> Space:
    """Skip-gram on words. A term is the sum of its words."""
    text, terms, bags = _in_sample(corpus, terms, bags)
    words = unit_rows(_skipgram(text, bags.word[text.tokens.form], len(bags.counts), settings, progress))
    return _space(bags.words @ words, words, bags)


def units(
    corpus: SegmentedCorpus, terms: TermIndex, bags: Bags, *, progress: Progress, **settings: Any
) -> Space:
    """Skip-gram on a text whose terms of several words are single tokens, the longest first."""
    text, terms, bags = _in_sample(corpus, terms, bags)
    stream, size, found = bags.word[text.tokens.form], len(bags.counts), terms.units()
    alone = np.diff(bags.words.indptr) == 1
    row = size + np.arange(len(terms), dtype=np.int32)
    row[alone] = bags.words.indices[bags.words.indptr[:-1][alone]]
    stream[spread(found.start, found.end)[1]] = -1
    stream[found.start] = row[found.phrase]
    vectors = _skipgram(text, stream, size + len(terms), settings, progress)
    return _space(vectors[row], vectors[:size], bags)


def pretrained(terms: TermIndex, bags: Bags, given: Vectors, *, progress: Progress) -> Space:
    """A term has its own vector if the file holds one, else the sum of its words' if it holds them all."""
    folded = pc.utf8_lower(given.keys)

    def vectors_of(spellings: pa.Array) -> np.ndarray:
        spellings = spellings.cast(folded.type)
        rows = given.rows(spellings)
        rows = np.where(rows >= 0, rows, positions(pc.utf8_lower(spellings), folded))
        return unit_rows(given.matrix[rows] * (rows >= 0)[:, None])

    words, vectors = vectors_of(bags.spellings), vectors_of(terms.term)
    composed = ~vectors.any(axis=1) & (bags.words @ ~words.any(axis=1) == 0)
    vectors[composed] = bags.words[np.flatnonzero(composed)] @ words
    return _space(vectors, words, bags)


def keyed(terms: TermIndex, bags: Bags, space: Space, *, progress: Progress) -> Vectors:
    with_vector = np.flatnonzero(space.lengths)
    by_count = np.argsort(-bags.counts, kind="stable")
    spellings = bags.spellings.cast(terms.term.type)
    others = (positions(spellings, terms.term.take(with_vector)) < 0) & space.words.any(axis=1)
    by_count = by_count[others[by_count]]
    return Vectors(
        pa.concat_arrays([terms.term.take(with_vector), spellings.take(by_count)]),
        np.vstack([space.terms[with_vector], space.words[by_count]]),
        np.concatenate([terms.count[with_vector], bags.counts[by_count]]),
    )


def _in_sample(corpus: SegmentedCorpus, terms: TermIndex, bags: Bags) -> tuple[Text, TermIndex, Bags]:
    sample = corpus.sample()
    return sample.text, sample.seen_here(terms), replace(bags, word=bags.word[sample.forms])


def _space(terms: Matrix, words: Matrix, bags: Bags) -> Space:
    terms, words = unit_rows(terms), unit_rows(words)
    # Sparse rows of different words are all but orthogonal, and their sums would be large.
    is_sparse = isinstance(words, csr_array)
    lengths = np.sqrt(np.diff(bags.words.indptr)) if is_sparse else row_lengths(bags.words @ words)
    return Space(terms, words, (np.maximum(lengths, 1) * (row_lengths(terms) > 0)).astype(np.float32))


def _training(text: Text, settings: dict[str, Any]) -> Word2Vec:
    epochs = np.clip(_TRAINED_TOKENS // (len(text.tokens.form) + 1), _FEWEST_EPOCHS, _MOST_EPOCHS)
    return Word2Vec(**{"epochs": int(epochs), **settings})


def _skipgram(
    text: Text, stream: np.ndarray, size: int, settings: dict[str, Any], progress: Progress
) -> np.ndarray:
    stream[text.tokens.per_token(text.repeated)] = -1
    return train(stream, text.tokens.sentence_starts, size, _training(text, settings), progress=progress)


def _context_pairs(
    text: Text, terms: TermIndex, bags: Bags, progress: Progress
) -> tuple[np.ndarray, np.ndarray, int]:
    """(row, context) for a sample of the terms' and then the words' occurrences, and the number of rows."""
    word = bags.word[text.tokens.form]
    token = np.flatnonzero((word >= 0) & ~text.tokens.per_token(text.repeated))
    token = token[grouped(word[token])][thinned(np.bincount(word[token]), _MOST_OCCURRENCES)]
    sampled = Matches(terms.owner(), terms.start, terms.end).take(thinned(terms.count, _MOST_OCCURRENCES))
    spans = Matches.joined([sampled, Matches(len(terms) + word[token], token, token + 1)])
    parsed = text.parses.covered[text.tokens.sentence_of(spans.start)]
    progress(0, 2)
    # ICE gives a term all the arcs of its head, those to its own modifiers too.
    head = Contexts(text, word.take, spans.take(parsed)).heads()
    pairs = [Contexts(text, word.take, Matches(spans.phrase[parsed], head, head + 1)).dependencies()[:2]]
    progress(1, 2)
    # Without a parse, the words on either side stand in for the arcs.
    bare = Contexts(text, word.take, spans.take(~parsed))
    for step in (-1, 1):
        beside = bare.word_beside(step)
        pairs.append((bare.phrase[beside != NO_WORD], mix(step, 0, beside[beside != NO_WORD])))
    rows, contexts = map(np.concatenate, zip(*pairs, strict=True))
    return rows, numbered(contexts)[1], len(terms) + len(bags.counts)
