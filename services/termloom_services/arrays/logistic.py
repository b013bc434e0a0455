"""Logistic regression on a few dense features."""

import numpy as np

_STEPS = 8
_DAMPING = 0.02  # Added to each example's curvature, which vanishes where the fit is sure and wrong.


def fit_logistic(
    features: np.ndarray,
    labels: np.ndarray,
    prior_mean: np.ndarray,
    l2_penalty: np.ndarray,
    counts: np.ndarray | float = 1.0,
) -> np.ndarray:
    """The most probable weights under a Gaussian prior, by damped Newton steps from its mean.

    `l2_penalty` is the prior's precision for each weight. For an intercept, give a column of ones.
    A row may stand for `counts` examples, of which its label is the share.
    """

    def loss(weights: np.ndarray) -> float:
        odds = features @ weights
        misfit = (np.logaddexp(0, odds) - labels * odds) * counts
        return misfit.sum() + l2_penalty @ (weights - prior_mean) ** 2 / 2

    weights = prior_mean.astype(float)
    for _ in range(_STEPS):
        probability = (1 + np.tanh(features @ weights / 2)) / 2  # The API does without scipy.
        curvature = probability * (1 - probability) + _DAMPING
        hessian = features.T * (curvature * counts) @ features + np.diag(l2_penalty)
        gradient = features.T @ ((labels - probability) * counts) - l2_penalty * (weights - prior_mean)
        step, before = np.linalg.solve(hessian, gradient), loss(weights)
        while loss(weights + step) > before:  # Far from the optimum, a full step overshoots.
            step /= 2
        weights += step
    return weights
