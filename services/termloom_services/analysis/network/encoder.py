"""spaCy's window encoder: residual convolutions of width three, each with maxout and layer norm.

Winograd's F(4, 3) transform gets four outputs from six products in place of twelve (Lavin and Gray, 2015).
"""

from dataclasses import dataclass

import numpy as np
from numba import njit
from thinc.api import Model

from termloom_services.analysis.network import Unsupported

_TILE = 4
PIECES = 3
_ROWS_AT_ONCE = 768  # So that a layer's products stay in the processor's cache.
_FILTER_TRANSFORM = np.array([[6, 0, 0], [-4, -4, -4], [-4, 4, -4], [1, 2, 4], [1, -2, 4], [0, 0, 24]]) / 24


@dataclass(frozen=True)
class _Layer:
    """One convolution's weights, with those of its layer norm."""

    filters: np.ndarray  # 6 x width x (pieces * width)
    bias: np.ndarray
    gain: np.ndarray
    shift: np.ndarray


class WindowEncoder:
    """Gives each token a vector that takes in its neighbours, with a spaCy model's weights."""

    def __init__(self, model: Model) -> None:
        nodes = list(model.walk(order="dfs_pre"))
        maxouts, norms = ([node for node in nodes if node.name == name] for name in ("maxout", "layernorm"))
        width = model.maybe_get_dim("nO") or 0
        if {maxout.get_param("W").shape for maxout in maxouts} != {(width, PIECES, 3 * width)}:
            raise Unsupported(f"its encoder is no maxout network with a window of one and {PIECES} pieces")
        self._layers = [_read_layer(maxout, norm) for maxout, norm in zip(maxouts, norms, strict=True)]

    def __call__(self, embeddings: np.ndarray, rows: np.ndarray, sentence_starts: np.ndarray) -> np.ndarray:
        """A vector for each token, whose embedding is `embeddings[rows]`."""
        reach, width = len(self._layers), embeddings.shape[1]
        # As in spaCy, empty rows keep each sentence out of its neighbours' reach.
        sentence = np.repeat(np.arange(len(sentence_starts) - 1), np.diff(sentence_starts))
        place = np.arange(len(rows)) + reach * (sentence + 1)
        step = _ROWS_AT_ONCE - 2 * reach
        encoded = np.empty((len(rows), width), np.float32)
        window = np.zeros((_ROWS_AT_ONCE + 2, width), np.float32)
        inputs = np.empty((6, _ROWS_AT_ONCE // _TILE, width), np.float32)
        products = np.empty((6, _ROWS_AT_ONCE // _TILE, PIECES * width), np.float32)
        for first in range(0, place[-1] - reach + 1, step):
            size = min(_ROWS_AT_ONCE, place[-1] + 1 + reach - first)
            tiles = -(-size // _TILE)
            bounds = np.searchsorted(place, first + np.array([0, size, reach, reach + step]))
            read, done = slice(*bounds[:2]), slice(*bounds[2:])
            window[:] = 0
            window[1 + place[read] - first] = embeddings[rows[read]]
            for layer in self._layers:
                _transform_inputs(window, tiles, inputs)
                np.matmul(inputs[:, :tiles], layer.filters, out=products[:, :tiles])
                _add_outputs(products, tiles, layer.bias, layer.gain, layer.shift, window)
            encoded[done] = window[1 + place[done] - first]
        return encoded


def _read_layer(maxout: Model, norm: Model) -> _Layer:
    width = maxout.get_dim("nO")
    taps = np.asarray(maxout.get_param("W")).reshape(width, PIECES, 3, width)
    filters = np.einsum("kt,opti->kipo", _FILTER_TRANSFORM, taps).reshape(6, width, -1)
    bias = maxout.get_param("b").T.ravel()
    arrays = (filters, bias, norm.get_param("G"), norm.get_param("b"))
    return _Layer(*(np.array(array, np.float32, order="C") for array in arrays))


@njit(cache=True, fastmath=True, nogil=True)
def _transform_inputs(window: np.ndarray, tiles: int, out: np.ndarray) -> None:
    two, four, five = np.float32(2), np.float32(4), np.float32(5)
    for tile in range(tiles):
        d = window[_TILE * tile : _TILE * tile + 6]
        for i in range(window.shape[1]):
            out[0, tile, i] = four * d[0, i] - five * d[2, i] + d[4, i]
        for i in range(window.shape[1]):
            even, odd = d[4, i] - four * d[2, i], d[3, i] - four * d[1, i]
            out[1, tile, i], out[2, tile, i] = even + odd, even - odd
        for i in range(window.shape[1]):
            even, odd = d[4, i] - d[2, i], two * (d[3, i] - d[1, i])
            out[3, tile, i], out[4, tile, i] = even + odd, even - odd
        for i in range(window.shape[1]):
            out[5, tile, i] = four * d[1, i] - five * d[3, i] + d[5, i]


@njit(cache=True, fastmath=True, nogil=True)
def _add_outputs(
    m: np.ndarray, tiles: int, bias: np.ndarray, gain: np.ndarray, shift: np.ndarray, window: np.ndarray
) -> None:
    width = window.shape[1]
    y = np.empty((_TILE, len(bias)), np.float32)
    best = np.empty(width, np.float32)
    for tile in range(tiles):
        for i in range(len(bias)):
            near, far = m[1, tile, i] + m[2, tile, i] + bias[i], m[3, tile, i] + m[4, tile, i]
            y[0, i], y[2, i] = m[0, tile, i] + near + far, near + np.float32(4) * far
        for i in range(len(bias)):
            near, far = m[1, tile, i] - m[2, tile, i] + bias[i], m[3, tile, i] - m[4, tile, i]
            y[1, i], y[3, i] = near + np.float32(2) * far, near + np.float32(8) * far + m[5, tile, i]
        for row in range(_TILE):
            _add_maxout(y[row], gain, shift, best, window[1 + _TILE * tile + row])


@njit(cache=True, fastmath=True, nogil=True, inline="always")
def _add_maxout(
    y: np.ndarray, gain: np.ndarray, shift: np.ndarray, best: np.ndarray, target: np.ndarray
) -> None:
    """Adds the normalised maximum of the pieces in `y` to `target`. `best` is room to work in."""
    width = len(target)
    first, second, third = y[:width], y[width : 2 * width], y[2 * width :]
    total = squares = np.float32(0)
    for i in range(width):
        value = max(first[i], second[i], third[i])
        best[i] = value
        total += value
        squares += value * value
    mean = total / np.float32(width)
    scale = np.float32(1 / np.sqrt(np.maximum(squares / width - mean * mean, 0.0) + 1e-8))
    for i in range(width):
        target[i] += (best[i] - mean) * scale * gain[i] + shift[i]


@njit(cache=True, fastmath=True, nogil=True)
def maxout_of_sums(
    products: np.ndarray, rows: np.ndarray, bias: np.ndarray, gain: np.ndarray, shift: np.ndarray
) -> np.ndarray:
    """The output of a maxout layer with layer norm, for each input that is the sum of some `products`."""
    vectors = np.zeros((len(rows), len(gain)), np.float32)
    total, best = np.empty_like(bias), np.empty_like(gain)
    for word in range(len(rows)):
        for i in range(len(bias)):
            total[i] = bias[i]
        for row in rows[word]:
            for i in range(len(bias)):
                total[i] += products[row, i]
        _add_maxout(total, gain, shift, best, vectors[word])
    return vectors
