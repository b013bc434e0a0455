import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from termloom_services.arrays.logistic import fit_logistic

PRIOR, PENALTY = np.array([0.0, 1.0, -0.5]), np.array([0.25, 3.0, 10.0])


def test_the_weights_are_the_most_probable_ones():
    random = np.random.default_rng(0)
    features = np.column_stack([np.ones(80), random.normal(size=(80, 2))])
    labels = random.random(80) < expit(features @ [-1, 2, 1])

    def loss(weights):
        odds = features @ weights
        return np.logaddexp(0, odds).sum() - odds @ labels + PENALTY @ (weights - PRIOR) ** 2 / 2

    assert np.allclose(fit_logistic(features, labels, PRIOR, PENALTY), minimize(loss, PRIOR).x, atol=1e-3)


def test_without_examples_the_prior_holds():
    assert fit_logistic(np.zeros((0, 3)), np.zeros(0, bool), PRIOR, PENALTY).tolist() == PRIOR.tolist()
