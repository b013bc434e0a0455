"""Greedy decoding for spaCy's two transition systems: arc-eager parsing and BILUO entities."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numba import njit

from termloom_services.analysis.network import Unsupported
from termloom_services.analysis.network.dense import (
    NEVER,
    PANEL,
    aligned,
    best_column,
    kernel,
    multiply,
    pack,
    padded,
)
from termloom_services.analysis.trees import Column
from termloom_services.arrays.simd import LANES, as_rows, load, maximum, store, zeros_like
from termloom_services.arrays.strings import encode, strings

_PARSER_MOVES, _ENTITY_MOVES = "SDLRB", "BILUO"
_SHIFT, _REDUCE, _LEFT, _RIGHT = range(4)
_BEGIN, _INSIDE, _LAST, _UNIT, _OUT = range(5)
_UNSEEN = 5  # A move that training never saw.


class _Decoder:
    """A state's hidden layer is a sum of rows, one for each of a few tokens, which are computed ahead."""

    def __init__(self, pipe: Any, move_letters: str, slots: int) -> None:
        lower, upper = pipe.model.get_ref("lower"), pipe.model.get_ref("upper")
        names = [pipe.moves.get_class_name(i).partition("-") for i in range(pipe.moves.n_moves)]
        if not pipe.model.attrs["has_upper"] or lower.get_dim("nF") != slots:
            raise Unsupported(f"{pipe.name} lacks the upper layer or has other state features")
        if any(label == "subtok" for _, _, label in names):
            raise Unsupported(f"{pipe.name} merges tokens")
        if lower.get_dim("nO") % LANES:
            raise Unsupported(f"the hidden width of {pipe.name} is no multiple of {LANES}")
        narrow = pipe.model.get_ref("tok2vec").layers[-1]
        weights = lower.get_param("W").transpose(3, 0, 2, 1).reshape(lower.get_dim("nI"), -1)
        # A state has a row for each slot, so the first slot's carry the bias.
        bias = np.zeros(weights.shape[1], np.float32)
        bias[: len(bias) // slots] = lower.get_param("b").T.ravel()
        self._layers = pack(narrow.get_param("W").T, narrow.get_param("b")), pack(weights, bias)
        self._no_token = lower.get_param("pad")[0].transpose(0, 2, 1).ravel() + bias
        self._classes, self._class_bias = pack(upper.get_param("W").T), upper.get_param("b")
        self._hidden_shape = lower.get_dim("nP"), lower.get_dim("nO")
        self._moves = np.array([move_letters.index(move) for move, _, _ in names])
        self._moves[list(pipe.model.attrs["unseen_classes"])] = _UNSEEN
        self._names, labels = encode(strings(["", *(label for _, _, label in names)]))
        self._labels = labels[1:].astype(np.int64)

    def _biases(self, valid: list[np.ndarray]) -> np.ndarray:
        """A row for each kind of state, in which the moves that it does not allow cannot win."""
        return _by_panel(padded(np.where(valid, self._class_bias, NEVER), 2 * NEVER))

    def _decode(
        self, decode: Callable[..., None], biases: np.ndarray, vectors: np.ndarray, starts: np.ndarray
    ) -> Iterator[np.ndarray]:
        out, rows = np.zeros((len(vectors), 2), np.int64), np.diff(starts).max() + 1
        narrowed, features = (aligned(rows, len(panels) * PANEL) for panels in self._layers)
        features[0, : len(self._no_token)] = self._no_token
        scores = aligned(1, len(self._classes) * PANEL)
        scorer = _by_panel(self._classes), biases, aligned(*self._hidden_shape), _by_panel(scores), scores
        decode(vectors, starts, (*self._layers, narrowed, features), scorer, self._moves, self._labels, out)
        return iter(out.T)


class Parser(_Decoder):
    """The arc-eager dependency parser."""

    def __init__(self, pipe: Any) -> None:
        super().__init__(pipe, _PARSER_MOVES, slots=8)
        arcs, shifts, reduces = (
            np.isin(self._moves, (_LEFT, _RIGHT)),
            self._moves == _SHIFT,
            self._moves == _REDUCE,
        )
        self._by_state = self._biases([arcs, arcs | reduces, arcs | shifts, arcs | shifts | reduces])

    def __call__(self, vectors: np.ndarray, sentence_starts: np.ndarray) -> tuple[np.ndarray, Column]:
        """Each token's head, less its own position, and its label."""
        head, index = self._decode(_parse, self._by_state, vectors, sentence_starts)
        label = Column(self._names, index)
        label.set(head == 0, "ROOT")
        return head, _lower_lifted_arcs(head, label, sentence_starts)


class EntityFinder(_Decoder):
    """The named-entity recogniser."""

    def __init__(self, pipe: Any) -> None:
        super().__init__(pipe, _ENTITY_MOVES, slots=3)
        self._moves[(self._labels == 0) & (self._moves != _OUT)] = _UNSEEN
        # For each label of the open entity, where 0 is none: at a sentence's last token, and before it.
        valid = [np.isin(self._moves, moves) for moves in ((_UNIT, _OUT), (_UNIT, _OUT, _BEGIN))]
        for label in range(1, len(self._names)):
            valid += [
                np.isin(self._moves, moves) & (self._labels == label) for moves in (_LAST, (_LAST, _INSIDE))
            ]
        self._by_state = self._biases(valid)

    def __call__(self, vectors: np.ndarray, sentence_starts: np.ndarray) -> tuple[np.ndarray, Column]:
        """Whether each token begins an entity, and its label."""
        begins, index = self._decode(_find_entities, self._by_state, vectors, sentence_starts)
        return begins.astype(bool), Column(self._names, index)


def _by_panel(array: np.ndarray) -> np.ndarray:
    return as_rows(array.reshape(-1, PANEL))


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


@kernel
def _features(vectors: np.ndarray, lower: tuple) -> np.ndarray:
    """For one sentence: a token has 4 kB of them, which should stay in the processor's cache."""
    narrow, widen, narrowed, features = lower
    multiply(vectors, narrow, narrowed)
    multiply(narrowed[: len(vectors)], widen, features[1:])
    return features


@njit(inline="always")
def _best_move(features: np.ndarray, slots: tuple, scorer: tuple, state: int) -> int:
    """`features` has a row for no token, which is -1 in `slots`, and then one for each."""
    classes, biases, hidden, scores, by_class = scorer
    pieces, width = hidden.shape
    for piece in range(pieces):
        for i in range(0, width, LANES):
            value = zeros_like(hidden)
            for slot in range(len(slots)):
                value = value + load(features, (slots[slot] + 1, (slot * pieces + piece) * width + i))
            store(hidden, (0, i), maximum(value, load(hidden, (0, i))) if piece else value)
    for panel in range(len(scores)):
        # Two sums, so that no addition waits for the one before.
        even, odd = load(biases, state * len(scores) + panel), zeros_like(classes)
        for i in range(0, width, 2):
            even = even + hidden[0, i] * load(classes, panel * (width + 1) + i)
            odd = odd + hidden[0, i + 1] * load(classes, panel * (width + 1) + i + 1)
        store(scores, panel, even + odd)
    return best_column(by_class, 0)


@kernel
def _parse(
    vectors: np.ndarray,
    bounds: np.ndarray,
    lower: tuple,
    scorer: tuple,
    moves: np.ndarray,
    labels: np.ndarray,
    found: np.ndarray,
) -> None:
    for sentence in range(len(bounds) - 1):
        first, end = bounds[sentence], bounds[sentence + 1]
        features, out = _features(vectors[first:end], lower), found[first:end]
        depth, waiting = 0, end - first
        # Index -1 stands for no token, so each array has a spare last entry.
        stack, buffer, left, right, earlier_right = np.full((5, waiting + 3), -1)
        returned = np.zeros(waiting, np.bool_)
        for i in range(waiting):
            buffer[i] = waiting - 1 - i
        while depth or waiting:
            top, front = stack[depth - 1], buffer[waiting - 1]
            move, label = (_REDUCE if depth else _SHIFT), 0
            if depth and waiting:
                second, third = stack[depth - 2], stack[depth - 3]
                slots = front, buffer[waiting - 2], top, second, third, left[front], left[top], right[top]
                may_shift, may_reduce = waiting > 1 and not returned[front], depth > 1
                best = _best_move(features, slots, scorer, 2 * may_shift + may_reduce)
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


@kernel
def _find_entities(
    vectors: np.ndarray,
    bounds: np.ndarray,
    lower: tuple,
    scorer: tuple,
    moves: np.ndarray,
    labels: np.ndarray,
    found: np.ndarray,
) -> None:
    for sentence in range(len(bounds) - 1):
        first, end = bounds[sentence], bounds[sentence + 1]
        features, out, opened = _features(vectors[first:end], lower), found[first:end], -1
        for token in range(len(out)):
            inside, more = opened >= 0, token + 1 < len(out)
            slots = token, opened, token - 1 if inside else -1
            best = _best_move(features, slots, scorer, 2 * (out[opened, 1] if inside else 0) + more)
            out[token, 0], out[token, 1] = not inside and moves[best] != _OUT, labels[best]
            if moves[best] != _INSIDE:
                opened = token if moves[best] == _BEGIN else -1
