"""How each word is used: the contexts that it stands in, and the places where it occurs."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array, hstack

from termloom_services.annotation import Dep, Text
from termloom_services.arrays.groups import grouped
from termloom_services.arrays.ranges import offsets_of, spread
from termloom_services.corpus.matching import Matches
from termloom_services.thesaurus.default.lexicon import Lexicon
from termloom_services.vectors.contexts import dependency_arcs
from termloom_services.vectors.settings import Word2Vec
from termloom_services.vectors.sparse import count_pairs, ppmi
from termloom_services.vectors.store import Vectors, unit_rows
from termloom_services.vectors.word2vec import train
from termloom_shared.plain import Progress, no_progress

_MOST_OCCURRENCES = 10_000  # More of one word add time and next to nothing else.
_MOST_AS_MODIFIER = 20
_PASSAGE_SENTENCES = 8
_NEVER_THINNED = 250  # A small corpus has no occurrences to spare.
_TRAINED_TOKENS = 40_000_000


@dataclass(frozen=True)
class Profiles:
    """A unit row for each word that is common enough, in the lexicon's order."""

    contexts: csr_array
    grammar: csr_array  # Only the function words around it: persons, acts and substances differ here.
    sentences: csr_array
    passages: csr_array
    dispersion: np.ndarray  # float32: a word's passages over its occurrences; low if it comes in bursts.


def build_profiles(
    text: Text, lexicon: Lexicon, *, min_count: int, progress: Progress = no_progress
) -> Profiles:
    count = lexicon.words.count
    size = int(np.count_nonzero(count >= min_count))
    everywhere = lexicon.occurrences().take(lexicon.word < size)
    chance = np.random.default_rng(0).random(len(everywhere), np.float32)
    # The first part of a compound says little about the word on its own.
    modifies = np.isin(text.parses.dep[everywhere.end - 1], (Dep.COMPOUND, Dep.FLAT))
    sampled = chance * count[everywhere.phrase] < np.where(modifies, _MOST_AS_MODIFIER, _MOST_OCCURRENCES)
    counter = _Counter(text, lexicon, everywhere.take(sampled), size)
    views: list[csr_array] = []
    for share, blocks in counter.views():
        progress(len(views), 6)
        views.append(unit_rows(hstack([_weighted(block) for block in blocks], format="csr")) * share**0.5)

    def places(place: np.ndarray) -> csr_array:
        return unit_rows(count_pairs(everywhere.phrase, place, (size, place.max(initial=0) + 1)).sign())

    sentence = counter.sentence[everywhere.start]
    passages = places(sentence // _PASSAGE_SENTENCES)
    return Profiles(
        contexts=unit_rows(hstack(views, format="csr")),
        grammar=unit_rows(counter.grammar().sqrt()),
        sentences=places(sentence),
        passages=passages,
        dispersion=(np.diff(passages.indptr) / count[:size]).astype(np.float32),
    )


def train_topics(text: Text, lexicon: Lexicon, *, progress: Progress = no_progress) -> Vectors:
    """Skip-gram vectors for all words, from the text read word by word and then term by term."""
    found, size = lexicon.occurrences(), len(lexicon.lemma)
    tokens = np.full(2 * size, -1, np.int32)
    single = found.take(found.end - found.start == 1)
    for first, units in ((0, single), (size, found.longest())):
        tokens[first + units.start] = units.phrase
    starts = np.concatenate([text.tokens.sentence_starts[:-1], size + text.tokens.sentence_starts])
    epochs = int(np.clip(_TRAINED_TOKENS // max(1, len(single) * 2), 1, 15))
    sample = max(1e-4, _NEVER_THINNED / max(1, len(single)))
    # One thread, so that the same corpus gives the same thesaurus.
    settings = Word2Vec(dimensions=96, sample=sample, epochs=epochs, threads=1)
    matrix = train(tokens, starts, len(lexicon.words), settings, progress=progress)
    trained, weights = matrix.any(axis=1), np.minimum(lexicon.words.count, 100).astype(np.float32)
    matrix[trained] -= weights @ matrix / max(1, weights.sum())
    return Vectors(lexicon.words.term, unit_rows(matrix), lexicon.words.count)


def _weighted(counts: csr_array) -> csr_array:
    """A context that was seen several times is the safer evidence."""
    return ppmi(counts, smoothing=0.5).multiply(counts.log1p().power(0.35)).tocsr()


class _Counter:
    def __init__(self, text: Text, lexicon: Lexicon, found: Matches, size: int) -> None:
        self.text, self.lexicon, self.found, self.size = text, lexicon, found, size
        self.sentence = text.tokens.per_token(np.arange(len(text.repeated), dtype=np.int32))
        self.edge = len(lexicon.lemmas)  # Stands for what lies beyond the sentence.
        self.tokens = {step: self._beside(step) for step in (-2, -1, 1, 2)}

    def views(self) -> Iterator[tuple[float, list[csr_array]]]:
        """Each view's share of the similarity, and its counts."""
        word = {step: self._lemmas(token) for step, token in self.tokens.items()}
        yield 1, [self._count(context) for context in word.values()]
        frames = (word[a] * (self.edge + 1) + word[b] for a, b in ((-1, 1), (-2, -1), (1, 2)))
        yield 1, [self._count(frame) for frame in frames]
        yield 1, [self._count(self._content_word(side)) for side in (-1, 1)]
        owner, other, context = self._arcs()
        content, parsed = self.lexicon.content[other], float(self.text.parses.covered.mean())
        yield parsed, [self._count(context, owner)]
        yield parsed, [self._count(context[content], owner[content])]

    def grammar(self) -> csr_array:
        blocks = []
        for step in (-1, 1):
            token = self.tokens[step]
            tag = self.edge + 1 + self.text.tags.pos[token].astype(np.int64)
            blocks.append(
                self._count(np.where(self.lexicon.content[token] & (token >= 0), tag, self._lemmas(token)))
            )
        role = self.text.parses.dep[self.found.end - 1].astype(np.int64)
        return hstack([*blocks, self._count(role[role > 0], self.found.phrase[role > 0])], format="csr")

    def _beside(self, step: int) -> np.ndarray:
        return self._inside_sentence(self.found.start + step if step < 0 else self.found.end - 1 + step)

    def _inside_sentence(self, token: np.ndarray) -> np.ndarray:
        inside = (token >= 0) & (token < len(self.sentence))
        return np.where(
            inside & (self.sentence.take(token, mode="clip") == self.sentence[self.found.start]), token, -1
        )

    def _lemmas(self, token: np.ndarray) -> np.ndarray:
        return np.where(token >= 0, self.lexicon.lemma[token], self.edge).astype(np.int64)

    def _content_word(self, side: int) -> np.ndarray:
        """The next one on a side, with the function word that leads to it: a dependency without a parse."""
        content = np.append(np.flatnonzero(self.lexicon.content), -1)
        before = offsets_of(self.lexicon.content)
        token = self._inside_sentence(
            content[before[self.found.start] - 1 if side < 0 else before[self.found.end]]
        )
        link = np.where(token == self.tokens[side], -1, token + 1 if side < 0 else self.tokens[side])
        return self._lemmas(token) * (self.edge + 1) + self._lemmas(np.where(token < 0, -1, link))

    def _arcs(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """(word, token at the other end, context) of the arcs that leave each occurrence."""
        token, other, context = dependency_arcs(self.text, self.lexicon.lemma)
        order, bounds = grouped(token), offsets_of(np.bincount(token, minlength=len(self.sentence)))
        occurrence, arc = spread(bounds[self.found.start], bounds[self.found.end])
        arc = order[arc]
        leaves = (other[arc] < self.found.start[occurrence]) | (other[arc] >= self.found.end[occurrence])
        return self.found.phrase[occurrence[leaves]], other[arc[leaves]], context[arc[leaves]]

    def _count(self, context: np.ndarray, owner: np.ndarray | None = None) -> csr_array:
        """Without the contexts that only one word has."""
        encoded = pa.array(context).dictionary_encode()
        rows = self.found.phrase if owner is None else owner
        counts = count_pairs(rows, encoded.indices.to_numpy(), (self.size, len(encoded.dictionary)))
        return counts[:, np.flatnonzero(np.bincount(counts.indices, minlength=counts.shape[1]) > 1)]
