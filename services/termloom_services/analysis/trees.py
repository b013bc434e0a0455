"""Dependency trees as arrays, and the operations that reshape them."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termloom_services.annotation import Pos, has_pos
from termloom_services.arrays.groups import best_of
from termloom_services.arrays.strings import among, encode, regex_mask, strings


class Column:
    """A string for each token, kept as indexes into a table."""

    def __init__(self, table: pa.Array, index: np.ndarray) -> None:
        self.table, self.index = table, index

    @classmethod
    def of(cls, values: Sequence[str]) -> "Column":
        return cls(*encode(strings(values)))

    def __call__(self, pattern: str) -> np.ndarray:
        """The tokens whose whole string matches."""
        return regex_mask(self.table, f"^(?:{pattern})$")[self.index]

    def among(self, values: Sequence[str]) -> np.ndarray:
        return among(self.table, values)[self.index]

    def lower(self) -> "Column":
        return Column(pc.utf8_lower(self.table), self.index)

    def set(self, tokens: np.ndarray, value: str) -> None:
        self.set_all([(tokens, value)])

    def set_all(self, changes: Sequence[tuple[np.ndarray, str]]) -> None:
        """Later ones win."""
        self.index = self.index.copy()
        for number, (tokens, _) in enumerate(changes, len(self.table)):
            self.index[tokens] = number
        self.table = pa.concat_arrays([self.table, strings([value for _, value in changes])])


class Trees:
    """The trees of a batch of sentences. `head` counts from the batch's start, and a root is its own head."""

    def __init__(self, head: np.ndarray, label: Column, pos: np.ndarray, tag: Column, lemma: Column) -> None:
        self.head, self.label, self.pos, self.tag, self.lemma = head.copy(), label, pos, tag, lemma.lower()
        self.position = np.arange(len(head))

    def is_a(self, *parts_of_speech: Pos) -> np.ndarray:
        return has_pos(self.pos, *parts_of_speech)

    def under(self, heads: np.ndarray) -> np.ndarray:
        return heads[self.head] & (self.head != self.position)

    def has(self, children: np.ndarray) -> np.ndarray:
        found = np.zeros(len(self.head), bool)
        found[self.head[children]] = True
        return found

    def one_each(self, *preferences: np.ndarray) -> np.ndarray:
        """At most one child for each head: the first of the earliest group that has any."""
        chosen = np.zeros(len(self.head), bool)
        for group in preferences:
            children = np.flatnonzero(group & self.under(~self.has(chosen)))
            chosen[children[np.unique(self.head[children], return_index=True)[1]]] = True
        return chosen

    def promote(self, children: np.ndarray, demoted_label: str) -> np.ndarray:
        """Each child takes its head's place, label and dependents. Returns the former heads."""
        demoted = self.has(children)
        heir = self.position.copy()
        heir[self.head[children]] = self.position[children]
        heir = _follow(heir)
        tops = np.flatnonzero(demoted & ~children)
        head, label = heir[self.head], self.label.index.copy()
        head[demoted] = heir[demoted]
        head[heir[tops]], label[heir[tops]] = heir[self.head[tops]], label[tops]
        self.head, self.label.index = head, label
        self.label.set(demoted, demoted_label)
        return demoted

    def flatten(self, members: np.ndarray) -> None:
        """In each chain of members, all hang on the word that the chain hangs on."""
        self.head = np.where(members, _follow(np.where(members, self.head, self.position)), self.head)

    def move_to_next_sibling(self, movers: np.ndarray, siblings: np.ndarray) -> None:
        targets, moving = np.flatnonzero(siblings), np.flatnonzero(movers)
        if not len(targets):
            return
        size = len(self.head)
        keys = np.sort(self.head[targets] * size + targets)
        found = keys[np.searchsorted(keys, self.head[moving] * size + moving).clip(max=len(keys) - 1)]
        fits = (found // size == self.head[moving]) & (found % size > moving)
        self.head[moving[fits]] = found[fits] % size

    def join_roots(self, sentence_starts: np.ndarray) -> None:
        """Where a parser saw several sentences in one, the largest tree takes the others."""
        sizes = np.bincount(_follow(self.head), minlength=len(self.head))
        roots = np.flatnonzero(sizes)
        sentence = np.searchsorted(sentence_starts, roots, side="right") - 1
        main = roots[best_of(sentence, sizes[roots])]
        self.head[roots] = main[sentence]
        self.label.set(roots, "parataxis")
        self.label.set(main, "root")


def _follow(step: np.ndarray) -> np.ndarray:
    """Where repeated steps end."""
    for _ in range(len(step).bit_length()):
        further = step[step]
        if np.array_equal(further, step):
            break
        step = further
    return step
