"""Greedy decoding for spaCy's two transition systems: arc-eager parsing and BILUO entities."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from numba import njit

from termloom_services.analysis.network import Unsupported
from termloom_services.analysis.trees import Column
from termloom_services.arrays.ranges import cuts
from termloom_services.arrays.strings import encode, strings

_TOKENS_AT_ONCE = 256  # Each has 4 kB of features, which should stay in the processor's cache.

_PARSER_MOVES, _ENTITY_MOVES = "SDLRB", "BILUO"
_SHIFT, _REDUCE, _LEFT, _RIGHT = range(4)
_BEGIN, _INSIDE, _LAST, _UNIT, _OUT = range(5)
_NEVER = 5  # A move that training never saw.


class _Decoder:
    """A state's hidden layer is a sum of rows, one for each of a few tokens, which are computed ahead."""

    def __init__(self, pipe: Any, move_letters: str, slots: int) -> None:
        lower, upper = pipe.model.get_ref("lower"), pipe.model.get_ref("upper")
        names = [pipe.moves.get_class_name(i).partition("-") for i in range(pipe.moves.n_moves)]
        if not pipe.model.attrs["has_upper"] or lower.get_dim("nF") != slots:
            raise Unsupported(f"{pipe.name} lacks the upper layer or has other state features")
        if any(label == "subtok" for _, _, label in names):
            raise Unsupported(f"{pipe.name} merges tokens")
        narrow = pipe.model.get_ref("tok2vec").layers[-1]
        self._narrow = _floats(narrow.get_param("W").T), narrow.get_param("b")
        self._features = _floats(lower.get_param("W").transpose(3, 0, 2, 1).reshape(lower.get_dim("nI"), -1))
        self._scorer = (
            _floats(lower.get_param("pad")[0].transpose(0, 2, 1).reshape(slots, -1)),
            _floats(lower.get_param("b").T.ravel()),
            _floats(upper.get_param("W")),
            _floats(upper.get_param("b")),
        )
        self._moves = np.array([move_letters.index(move) for move, _, _ in names])
        self._moves[list(pipe.model.attrs["unseen_classes"])] = _NEVER
        self._names, labels = encode(strings(["", *(label for _, _, label in names)]))
        self._labels = labels[1:].astype(np.int64)

    def _decode(
        self, kernel: Callable[..., None], vectors: np.ndarray, starts: np.ndarray
    ) -> Iterator[np.ndarray]:
        narrowed = vectors @ self._narrow[0] + self._narrow[1]
        out = np.zeros((len(vectors), 2), np.int64)
        for first, last in pairwise(cuts(starts, _TOKENS_AT_ONCE).tolist()):
            span = slice(starts[first], starts[last])
            features = (narrowed[span] @ self._features).reshape(-1, *self._scorer[0].shape)
            bounds = starts[first : last + 1] - starts[first]
            kernel(features, bounds, self._scorer, self._moves, self._labels, out[span])
        return iter(out.T)


class Parser(_Decoder):
    """The arc-eager dependency parser."""

    def __init__(self, pipe: Any) -> None:
        super().__init__(pipe, _PARSER_MOVES, slots=8)

    def __call__(self, vectors: np.ndarray, sentence_starts: np.ndarray) -> tuple[np.ndarray, Column]:
        """Each token's head, less its own position, and its label."""
        head, index = self._decode(_parse, vectors, sentence_starts)
        label = Column(self._names, index)
        label.set(head == 0, "ROOT")
        return head, _lower_lifted_arcs(head, label, sentence_starts)


class EntityFinder(_Decoder):
    """The named-entity recogniser."""

    def __init__(self, pipe: Any) -> None:
        super().__init__(pipe, _ENTITY_MOVES, slots=3)
        self._moves[(self._labels == 0) & (self._moves != _OUT)] = _NEVER

    def __call__(self, vectors: np.ndarray, sentence_starts: np.ndarray) -> tuple[np.ndarray, Column]:
        """Whether each token begins an entity, and its label."""
        begins, index = self._decode(_find_entities, vectors, sentence_starts)
        return begins.astype(bool), Column(self._names, index)


def _floats(array: np.ndarray) -> np.ndarray:
    return np.array(array, np.float32, order="C")


def _lower_lifted_arcs(head: np.ndarray, label: Column, sentence_starts: np.ndarray) -> Column:
    """A label "a||b" marks a crossing arc, whose real head is the nearest "b" below the given one."""
    names = label.table.to_pylist()
    real = [name.partition("||")[0] for name in names]
    lifted = np.flatnonzero(label(r".*\|\|.*"))
    for token, sentence in zip(lifted, np.searchsorted(sentence_starts, lifted, side="right"), strict=True):
        words = range(sentence_starts[sentence - 1], sentence_starts[sentence])
        children: dict[int, list[int]] = {}
        for word, step in zip(words, head[words.start : words.stop].tolist(), strict=True):
            if step and word != token:
                children.setdefault(word + step, []).append(word)
        wanted = names[label.index[token]].partition("||")[2]
        queue = list(children.get(token + head[token], ()))
        for word in queue:
            if names[label.index[word]] == wanted or (word < token and real[label.index[word]] == wanted):
                head[token] = word - token
                break
            queue.extend(children.get(word, ()))
    return Column(strings(real), label.index)


@njit(cache=True, fastmath=True, nogil=True)
def _best_move(
    features: np.ndarray, slots: np.ndarray, scorer: tuple, valid: np.ndarray, hidden: np.ndarray
) -> int:
    padding, bias, weights, class_bias = scorer
    for i in range(len(bias)):
        hidden[i] = bias[i]
    for slot in range(len(slots)):
        row = padding[slot] if slots[slot] < 0 else features[slots[slot], slot]
        for i in range(len(bias)):
            hidden[i] += row[i]
    width = weights.shape[1]
    for first in range(width, len(bias), width):
        piece = hidden[first : first + width]
        for i in range(width):
            hidden[i] = max(hidden[i], piece[i])
    best, best_score = -1, np.float32(0)
    for move in range(len(valid)):
        if valid[move]:
            score = class_bias[move]
            for i in range(width):
                score += weights[move, i] * hidden[i]
            if best < 0 or score > best_score:
                best, best_score = move, score
    return best


@njit(cache=True, nogil=True)
def _parse(
    features: np.ndarray,
    bounds: np.ndarray,
    scorer: tuple,
    moves: np.ndarray,
    labels: np.ndarray,
    out: np.ndarray,
) -> None:
    size = len(features)
    # Index -1 stands for no token, so each array has a spare last entry.
    stack, buffer, left, right, earlier_right = np.full((5, size + 3), -1)
    returned = np.zeros(size, np.bool_)
    slots, hidden = np.empty(8, np.int64), np.empty(len(scorer[1]), np.float32)
    allowed, valid = np.zeros(_NEVER + 1, np.bool_), np.empty(len(moves), np.bool_)
    for sentence in range(len(bounds) - 1):
        depth, waiting = 0, bounds[sentence + 1] - bounds[sentence]
        for i in range(waiting):
            buffer[i] = bounds[sentence + 1] - 1 - i
        while depth or waiting:
            top, front = stack[depth - 1], buffer[waiting - 1]
            move, label = (_REDUCE if depth else _SHIFT), 0
            if depth and waiting:
                slots[0], slots[1] = front, buffer[waiting - 2]
                slots[2], slots[3], slots[4] = top, stack[depth - 2], stack[depth - 3]
                slots[5], slots[6], slots[7] = left[front], left[top], right[top]
                allowed[_SHIFT], allowed[_REDUCE] = waiting > 1 and not returned[front], depth > 1
                allowed[_LEFT] = allowed[_RIGHT] = True
                for i in range(len(moves)):
                    valid[i] = allowed[moves[i]]
                best = _best_move(features, slots, scorer, valid, hidden)
                move, label = moves[best], labels[best]
            if move == _RIGHT:
                out[front, 0], out[front, 1] = top - front, label
                earlier_right[front], right[top] = right[top], front
            elif move == _LEFT:
                if out[top, 0]:
                    right[top + out[top, 0]] = earlier_right[top]
                out[top, 0], out[top, 1] = front - top, label
                left[front], returned[front] = top, False
            elif move == _REDUCE and depth > 1 and not out[top, 0]:
                buffer[waiting], returned[top] = top, True
                waiting += 1
            if move == _SHIFT or move == _RIGHT:  # noqa: SIM109
                stack[depth] = front
                depth, waiting = depth + 1, waiting - 1
            else:
                depth -= 1


@njit(cache=True, nogil=True)
def _find_entities(
    features: np.ndarray,
    bounds: np.ndarray,
    scorer: tuple,
    moves: np.ndarray,
    labels: np.ndarray,
    out: np.ndarray,
) -> None:
    slots, hidden = np.empty(3, np.int64), np.empty(len(scorer[1]), np.float32)
    allowed, valid = np.zeros(_NEVER + 1, np.bool_), np.empty(len(moves), np.bool_)
    for sentence in range(len(bounds) - 1):
        opened = -1
        for token in range(bounds[sentence], bounds[sentence + 1]):
            inside, more = opened >= 0, token + 1 < bounds[sentence + 1]
            slots[0], slots[1], slots[2] = token, opened, token - 1 if inside else -1
            allowed[_BEGIN], allowed[_INSIDE] = more and not inside, more and inside
            allowed[_LAST], allowed[_UNIT], allowed[_OUT] = inside, not inside, not inside
            for i in range(len(moves)):
                valid[i] = allowed[moves[i]] and (not inside or labels[i] == out[opened, 1])
            best = _best_move(features, slots, scorer, valid, hidden)
            out[token, 0], out[token, 1] = not inside and moves[best] != _OUT, labels[best]
            if moves[best] != _INSIDE:
                opened = token if moves[best] == _BEGIN else -1
