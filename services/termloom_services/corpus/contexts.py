"""The contexts of spans of text: the words around each one, and the words that a parse ties it to.

Terms that share contexts mean similar things, so sets, thesauri and word vectors all start here.
A context is a 64-bit hash of what it consists of.
"""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
import pyarrow as pa
from scipy.sparse import csc_array

from termloom_services.annotation import Dep, Text
from termloom_services.arrays.groups import grouped, positions_in, sorted_distinct
from termloom_services.arrays.keys import mix
from termloom_services.arrays.lazy import between
from termloom_services.arrays.masks import running_total
from termloom_services.arrays.ranges import offsets_of, spread
from termloom_services.arrays.strings import positions
from termloom_services.corpus.matching import Matches

# Steps from a span: negative ones go left from its first token, positive ones right from its last.
WINDOWS = ((-1,), (1,), (-2, -1), (1, 2), (-1, 1), (-2,), (2,))
NO_WORD = -1

# The label of each kind of dependency. The subject and agent of a passive count as object and subject.
_LABELS = np.arange(len(Dep), dtype=np.int32)
_LABELS[[Dep.NSUBJ_PASS, Dep.OBL_AGENT]] = Dep.OBJ, Dep.NSUBJ
_LABELS[[Dep.ROOT, Dep.PUNCT, Dep.CASE, Dep.CC, Dep.DEP]] = Dep.NONE

PHRASE_BITS = np.uint64(19)  # A context and its phrase share 64 bits, so that one sort counts them.
_PHRASE_MASK = (np.uint64(1) << PHRASE_BITS) - np.uint64(1)


class Contexts:
    """What surrounds some spans, within their sentences.

    `word` gives the word id of each of some tokens, or NO_WORD. It is a function so that a few spans cost
    little in a large text.
    """

    def __init__(self, text: Text, word: Callable[[np.ndarray], np.ndarray], spans: Matches) -> None:
        self.text, self.word = text, word
        self.phrase, self.start, self.end = spans.phrase, spans.start, spans.end
        self.sentence = text.tokens.sentence_of(spans.start)
        self._opening = text.tokens.sentence_starts[self.sentence]
        self._closing = text.tokens.sentence_starts[self.sentence + 1]

    def beside(self, step: int) -> tuple[np.ndarray, np.ndarray]:
        """The token so many steps from each span, and whether it is in the same sentence."""
        token = self.start + step if step < 0 else self.end + (step - 1)
        inside = token >= self._opening if step < 0 else token < self._closing
        return token * inside, inside

    def word_beside(self, step: int) -> np.ndarray:
        return self._word_if(*self.beside(step))

    def windows(self) -> Iterator[np.ndarray]:
        """For each of WINDOWS, every span's context."""
        words = {step: self.word_beside(step) for step in (-2, -1, 1, 2)}
        for number, window in enumerate(WINDOWS):
            yield mix(number, *(words[step] for step in window))

    def nearest(self, content: np.ndarray) -> Iterator[np.ndarray]:
        """To the left and then the right, the next token of the mask `content` with the word that links it.

        "Overdose of _" is thus a dependency without a parse.
        """
        tokens, rank = np.append(np.flatnonzero(content), -1), running_total(content)
        left, right = tokens[rank[self.start] - 1], tokens[rank[self.end]]
        for token, link, apart in (
            (left, left + 1, left + 1 < self.start),
            (right, self.end, right > self.end),
        ):
            inside = (token >= self._opening) & (token < self._closing)
            yield mix(self._word_if(token, inside), self._word_if(link, inside & apart))

    def heads(self) -> np.ndarray:
        """Each span's syntactic head, or its last token where there is no parse."""
        token, active = self.end - 1, np.flatnonzero(self.end - self.start > 1)
        for _ in range(int((self.end - self.start).max(initial=1)) - 1):
            parent = token[active] + self.text.parses.head[token[active]]
            climbs = (parent != token[active]) & (parent >= self.start[active]) & (parent < self.end[active])
            active = active[climbs]
            token[active] = parent[climbs]
        return token

    def governors(self) -> tuple[np.ndarray, np.ndarray]:
        """(phrase, context) for the word that each span, or the list that it is in, depends on."""
        head, token = self.text.parses.head, self.heads()
        token = token + head[token] * (self.text.parses.dep[token] == Dep.CONJ)
        label = self._labels(token, self.sentence)
        token, attached = token[label > 0], label > 0
        return self.phrase[attached], mix(self.word(token + head[token]), label[attached])

    def dependencies(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """(phrase, context, the token at the other end) for every arc that leaves a span."""
        sentences, starts = np.unique(self.sentence), self.text.tokens.sentence_starts
        sentences = sentences[self.text.parses.covered[sentences]]
        owner, child = spread(starts[sentences], starts[sentences + 1])
        label = self._labels(child, sentences[owner])
        child, label = child[label > 0].astype(np.int32), label[label > 0]
        parent = child + self.text.parses.head[child]
        near, far = np.concatenate([parent, child]), np.concatenate([child, parent])
        label = np.concatenate([label, np.where(label == Dep.CONJ, label, -label)])
        first = offsets_of(np.bincount(near, minlength=len(self.text.tokens.form)))
        span, arc = spread(first[self.start], first[self.end])
        arc = grouped(near)[arc]
        other = far[arc]
        kept = ((other < self.start[span]) | (other >= self.end[span])) & (self.word(other) != NO_WORD)
        return self.phrase[span[kept]], mix(self.word(other[kept]), label[arc[kept]]), other[kept]

    def _labels(self, token: np.ndarray, sentence: np.ndarray) -> np.ndarray:
        """For tokens and their sentences, the label of the arc from each one's head, or 0 for none.

        A noun with a preposition has that for its label.
        """
        head, dep, starts = self.text.parses.head, self.text.parses.dep, self.text.tokens.sentence_starts
        label = _LABELS[dep[token]] * (head[token] != 0)
        nouns = np.flatnonzero(np.isin(label, (Dep.NMOD, Dep.OBL)))
        sentences = sorted_distinct(sentence[nouns])
        bounds = starts[sentences], starts[sentences + 1]
        case = spread(*bounds)[1][between(dep, *bounds) == Dep.CASE]
        case = case[(head[case] != 0) & (self.word(case) != NO_WORD)][::-1]  # Of several, the last counts.
        marked, first = np.unique(case + head[case], return_index=True)
        found = positions_in(marked, token[nouns])
        label[nouns[found >= 0]] = len(Dep) + self.word(case[first[found[found >= 0]]])
        return label

    def _word_if(self, token: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        return np.where(wanted, self.word(token * wanted), NO_WORD)


def count_contexts(
    batches: Iterable[tuple[np.ndarray, np.ndarray]], phrases: int
) -> tuple[np.ndarray, csc_array]:
    """From batches of (phrase, context): the contexts' sorted keys, and how often each phrase has each."""
    if phrases > _PHRASE_MASK:
        raise ValueError(f"Contexts can be counted for {_PHRASE_MASK} phrases at once, not for {phrases}.")
    pairs = np.concatenate(
        [context & ~_PHRASE_MASK | phrase.astype(np.uint64) for phrase, context in batches]
    )
    pairs.sort()
    firsts = _firsts(pairs)
    counts, pairs = np.diff(firsts).astype(np.float32), pairs[firsts[:-1]]
    rows = (pairs & _PHRASE_MASK).astype(np.int32)
    pairs >>= PHRASE_BITS
    firsts = _firsts(pairs)
    return pairs[firsts[:-1]], csc_array((counts, rows, firsts), shape=(phrases, len(firsts) - 1))


def columns_of(contexts: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Where the contexts stand among some keys from `count_contexts`, in any order; or -1."""
    return positions(pa.array(contexts >> PHRASE_BITS), pa.array(keys))


def _firsts(ordered: np.ndarray) -> np.ndarray:
    """Where each run of equal values starts, then the number of values."""
    changes = np.ones(len(ordered) + 1, bool)
    changes[1:-1] = ordered[1:] != ordered[:-1]
    return np.flatnonzero(changes).astype(np.int32)
