"""Logistic regression on spans' features, from labels between 0 and 1."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit

from termloom_services.sets.tagging.features import COLUMNS, SpanFeatures
from termloom_services.vectors.sparse import used_columns

_STEPS = 20
_TYPICAL_CURVATURE = 0.01

_Linear = Callable[[np.ndarray], np.ndarray]


class SpanExamples(NamedTuple):
    """The spans that are trained on."""

    rows: np.ndarray
    labels: np.ndarray
    weight: np.ndarray


def one_hot(columns: np.ndarray, values: np.ndarray | float = 1.0) -> csr_array:
    """A matrix from the columns that each row has."""
    data = np.broadcast_to(np.asarray(values, np.float32), columns.shape).ravel()
    bounds = np.arange(0, columns.size + 1, columns.shape[1], dtype=np.int32)
    return csr_array((data, columns.ravel(), bounds), (len(columns), COLUMNS))


def fit_spans(
    features: SpanFeatures, examples: SpanExamples, dense: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The weights of the hashed features, and of the `dense` ones, which has a row for each example."""
    features, (_, labels, weight) = features.take(examples.rows), examples
    own, parts = one_hot(np.hstack([features.name, features.context])), features.parts
    # What only one span has would be learnt by heart, and says nothing about the others.
    holders = np.ones(len(labels), np.float32)
    used = np.flatnonzero(holders @ own + holders @ parts @ features.contents.sign() > 1)
    own, contents = own[:, used], features.contents[:, used]

    def forward(weights: np.ndarray) -> np.ndarray:
        hashed = weights[: len(used)]
        return own @ hashed + parts @ (contents @ hashed) + dense @ weights[len(used) :]

    def backward(residual: np.ndarray) -> np.ndarray:
        return np.append(residual @ own + residual @ parts @ contents, residual @ dense)

    weight = weight.astype(np.float32)
    mass = np.append(backward(weight)[: len(used)], weight @ dense**2)
    found = _minimised(forward, backward, labels, weight, (1 + _TYPICAL_CURVATURE * mass) ** -0.5)
    weights = np.zeros(COLUMNS, np.float32)
    weights[used] = found[: len(used)]
    return weights, found[len(used) :]


def fit_corrections(features: csr_array, odds: np.ndarray, labels: np.ndarray) -> csr_array:
    """One row of weights that add to the given log-odds."""
    used, compact = used_columns(features)
    ones = np.ones(len(labels)), np.ones(len(used))
    found = _minimised(lambda weights: odds + compact @ weights, compact.__rmatmul__, labels, *ones)
    return csr_array((found, used, [0, len(used)]), (1, COLUMNS))


def _minimised(
    forward: _Linear, backward: _Linear, labels: np.ndarray, weight: np.ndarray, scale: np.ndarray
) -> np.ndarray:
    """Under a standard normal prior. `scale` makes frequent and rare features converge alike."""
    labels = labels.astype(np.float32)

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        weights = (point * scale).astype(np.float32)
        odds = forward(weights)
        value = weight @ (np.logaddexp(0, odds) - labels * odds) + weights @ weights / 2
        return float(value), ((backward((expit(odds) - labels) * weight) + weights) * scale).astype(float)

    if not len(scale):
        return np.zeros(0, np.float32)
    options = {"maxiter": _STEPS, "maxcor": 5}
    found = minimize(loss, np.zeros(len(scale)), jac=True, method="L-BFGS-B", options=options).x
    return (found * scale).astype(np.float32)
