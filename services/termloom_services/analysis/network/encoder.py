"""spaCy's window encoder: residual convolutions of width three, each with maxout and layer norm.

Winograd's F(4, 3) transform gets four outputs from six products in place of twelve (Lavin and Gray, 2015).
"""

import numpy as np
from numba import njit
from thinc.api import Model

from termloom_services.analysis.network import Unsupported
from termloom_services.analysis.network.dense import PANEL, aligned, kernel, multiply_panel, pack
from termloom_services.arrays.simd import LANES, load, maximum, store, total, zeros_like

_TILE = 4
PIECES = 3
_ROWS_AT_ONCE = 384  # So that a layer's inputs and products stay in the processor's cache.
_FILTER_TRANSFORM = np.array([[6, 0, 0], [-4, -4, -4], [-4, 4, -4], [1, 2, 4], [1, -2, 4], [0, 0, 24]]) / 24


class WindowEncoder:
    """Gives each token a vector that takes in its neighbours, with a spaCy model's weights."""

    def __init__(self, model: Model) -> None:
        nodes = list(model.walk(order="dfs_pre"))
        maxouts, norms = ([node for node in nodes if node.name == name] for name in ("maxout", "layernorm"))
        width = model.maybe_get_dim("nO") or 0
        if {maxout.get_param("W").shape for maxout in maxouts} != {(width, PIECES, 3 * width)}:
            raise Unsupported(f"its encoder is no maxout network with a window of one and {PIECES} pieces")
        if width % LANES:
            raise Unsupported(f"its encoder's width is no multiple of {LANES}")
        self._filters = aligned(len(maxouts), width // LANES, 6, width + 1, PANEL)
        self._filters[:] = list(map(_read_filters, maxouts))
        self._norms = np.array(list(map(read_norm, norms)))

    def __call__(self, embeddings: np.ndarray, rows: np.ndarray, sentence_starts: np.ndarray) -> np.ndarray:
        """A vector for each token, whose embedding is `embeddings[rows]`."""
        reach, width, tiles = len(self._filters), embeddings.shape[1], _ROWS_AT_ONCE // _TILE
        # As in spaCy, empty rows keep each sentence out of its neighbours' reach.
        sentence = np.repeat(np.arange(len(sentence_starts) - 1), np.diff(sentence_starts))
        place = np.arange(len(rows)) + reach * (sentence + 1)
        encoded = np.empty((len(rows), width), np.float32)
        window, best = aligned(2, _ROWS_AT_ONCE + 2, width)
        room = window, aligned(6, tiles, width), aligned(6, tiles, PANEL), best
        _encode(embeddings, rows, place, self._filters, self._norms, room, encoded)
        return encoded


def read_norm(norm: Model) -> np.ndarray:
    """Its gains and its shifts."""
    return np.array([norm.get_param("G"), norm.get_param("b")], np.float32)


def pieces_together(weights: np.ndarray) -> np.ndarray:
    """From outputs x pieces x ... to ... x columns, where a panel has all pieces of its 16 outputs."""
    blocks = weights.reshape(-1, LANES, *weights.shape[1:]).swapaxes(1, 2)
    return np.moveaxis(blocks.reshape(-1, *weights.shape[2:]), 0, -1)


def _read_filters(maxout: Model) -> np.ndarray:
    taps = pieces_together(np.asarray(maxout.get_param("W")))
    filters = np.tensordot(_FILTER_TRANSFORM, taps.reshape(3, -1, taps.shape[1]), 1)
    bias = pieces_together(np.asarray(maxout.get_param("b")))
    # Each of the four outputs has the second product in it once.
    return np.stack([pack(one, bias * (number == 1)) for number, one in enumerate(filters)], axis=1)


@kernel
def _encode(
    embeddings: np.ndarray,
    rows: np.ndarray,
    place: np.ndarray,
    filters: np.ndarray,
    norms: np.ndarray,
    room: tuple,
    encoded: np.ndarray,
) -> None:
    window, inputs, products, best = room
    reach, width, read, done = len(filters), window.shape[1], 0, 0
    for first in range(0, place[-1] - reach + 1, _ROWS_AT_ONCE - 2 * reach):
        size = min(_ROWS_AT_ONCE, place[-1] + 1 + reach - first)
        tiles = -(-size // _TILE)
        window[:] = 0
        while place[read] < first:
            read += 1
        for token in range(read, len(rows)):
            if place[token] >= first + size:
                break
            for i in range(0, width, LANES):
                store(window, (1 + place[token] - first, i), load(embeddings, (rows[token], i)))
        for layer in range(reach):
            _transform_inputs(window, tiles, inputs)
            for panel in range(filters.shape[1]):
                for k in range(6):
                    multiply_panel(inputs[k, :tiles], filters[layer, panel, k], products[k], 0)
                _best_outputs(products, tiles, best, panel * LANES)
            _add_normalised(best, norms[layer], window[1 : 1 + _TILE * tiles])
        while done < len(rows) and place[done] < first + _ROWS_AT_ONCE - reach:
            for i in range(0, width, LANES):
                store(encoded, (done, i), load(window, (1 + place[done] - first, i)))
            done += 1


@kernel
def _transform_inputs(window: np.ndarray, tiles: int, out: np.ndarray) -> None:
    for tile in range(tiles):
        top = _TILE * tile
        for i in range(0, window.shape[1], LANES):
            d0, d1, d2 = load(window, (top, i)), load(window, (top + 1, i)), load(window, (top + 2, i))
            d3, d4, d5 = load(window, (top + 3, i)), load(window, (top + 4, i)), load(window, (top + 5, i))
            store(out, (0, tile, i), 4 * d0 - 5 * d2 + d4)
            even, odd = d4 - 4 * d2, d3 - 4 * d1
            store(out, (1, tile, i), even + odd)
            store(out, (2, tile, i), even - odd)
            even, odd = d4 - d2, 2 * (d3 - d1)
            store(out, (3, tile, i), even + odd)
            store(out, (4, tile, i), even - odd)
            store(out, (5, tile, i), 4 * d1 - 5 * d3 + d5)


@njit(inline="always")
def _transform_outputs(m: np.ndarray, tile: int, i: int) -> tuple:
    m0, m1, m2 = load(m, (0, tile, i)), load(m, (1, tile, i)), load(m, (2, tile, i))
    m3, m4, m5 = load(m, (3, tile, i)), load(m, (4, tile, i)), load(m, (5, tile, i))
    near, far, odd_near, odd_far = m1 + m2, m3 + m4, m1 - m2, m3 - m4
    return m0 + near + far, odd_near + 2 * odd_far, near + 4 * far, odd_near + 8 * odd_far + m5


@kernel
def _best_outputs(products: np.ndarray, tiles: int, best: np.ndarray, column: int) -> None:
    for tile in range(tiles):
        first = _transform_outputs(products, tile, 0)
        second = _transform_outputs(products, tile, LANES)
        third = _transform_outputs(products, tile, 2 * LANES)
        for row in range(_TILE):
            store(best, (_TILE * tile + row, column), maximum(maximum(first[row], second[row]), third[row]))


@kernel
def _add_normalised(values: np.ndarray, norm: np.ndarray, target: np.ndarray) -> None:
    width = target.shape[1]
    share = np.float32(1 / width)
    for row in range(len(target)):
        sums = squares = zeros_like(values)
        for i in range(0, width, LANES):
            value = load(values, (row, i))
            sums, squares = sums + value, squares + value * value
        mean = total(sums) * share
        scale = np.float32(1) / np.sqrt(
            max(total(squares) * share - mean * mean, np.float32(0)) + np.float32(1e-8)
        )
        for i in range(0, width, LANES):
            normal = -mean * scale + scale * load(values, (row, i))
            store(target, (row, i), load(target, (row, i)) + normal * load(norm, (0, i)) + load(norm, (1, i)))


@kernel
def maxout_of_sums(products: np.ndarray, rows: np.ndarray, bias: np.ndarray, norm: np.ndarray) -> np.ndarray:
    """The output of a maxout layer with layer norm, for each input that is the sum of some `products`."""
    vectors = np.zeros((len(rows), norm.shape[1]), np.float32)
    best = np.empty_like(vectors)
    for word in range(len(rows)):
        for panel in range(len(bias) // PANEL):
            i, j, k = panel * PANEL, panel * PANEL + LANES, panel * PANEL + 2 * LANES
            first, second, third = load(bias, i), load(bias, j), load(bias, k)
            for row in rows[word]:
                first, second = first + load(products, (row, i)), second + load(products, (row, j))
                third = third + load(products, (row, k))
            store(best, (word, panel * LANES), maximum(maximum(first, second), third))
    _add_normalised(best, norm, vectors)
    return vectors
