"""Logistic regression with few inputs, pulled towards weights that are known to be sensible."""

import numpy as np

from birdhmm.arrays import Floats

_MAX_STEPS = 50
_SETTLED = 1e-3


def chances(log_odds: Floats) -> Floats:
    return np.asarray((1 + np.tanh(log_odds / 2)) / 2)


def fit_logistic(
    inputs: Floats,
    targets: Floats,
    *,
    weights: Floats | None = None,
    prior: Floats | None = None,
    stiffness: float | Floats = 1.0,
) -> Floats:
    """Coefficients and then a bias (D + 1,), for inputs (N, D) and targets (N,) from 0 to 1.

    `stiffness` is the precision of a Gaussian prior around `prior` (by default, zero).
    """
    inputs = np.column_stack([inputs, np.ones(len(inputs))])
    weights = np.ones(len(inputs)) if weights is None else weights
    prior = np.zeros(inputs.shape[1]) if prior is None else prior
    pull = stiffness * np.ones(len(prior))
    # From zero, where the curvature is greatest, Newton's steps do not overshoot.
    fitted = np.zeros(len(prior))
    for _ in range(_MAX_STEPS):
        predicted = chances(inputs @ fitted)
        curvature = (inputs.T * (weights * predicted * (1 - predicted))) @ inputs + np.diag(pull)
        slope = inputs.T @ (weights * (targets - predicted)) - pull * (fitted - prior)
        step = np.linalg.solve(curvature, slope)
        fitted += step
        if np.abs(step).max() < _SETTLED:
            break
    return fitted
