"""Learn exactly where a type's onsets and offsets are marked, by logistic regression.

Gaussians say which syllable is sung, but place its edges only to a few frames. A classifier that
is trained to tell just inside from just outside places them better.
"""

import numpy as np

from birdhmm.arrays import Floats

_NEWTON_STEPS = 7
_RIDGE = 1.0


def fit_edge(frames: Floats, inside: Floats) -> Floats:
    """Weights and then a bias (D + 1,), for the log odds that a frame is inside the syllable.

    `inside` is the share of each frame that is, so marks count more finely than in whole frames.
    """
    inputs = np.column_stack([frames, np.ones(len(frames))])
    weights = np.zeros(inputs.shape[1])
    for _ in range(_NEWTON_STEPS):
        chances = (1 + np.tanh(inputs @ weights / 2)) / 2
        curvature = (inputs.T * (chances * (1 - chances))) @ inputs + _RIDGE * np.eye(len(weights))
        weights += np.linalg.solve(curvature, inputs.T @ (inside - chances) - _RIDGE * weights)
    return weights
