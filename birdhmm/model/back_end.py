"""From tallies to a score for each class: the species in order, and then noise.

A likelihood says how well a species' own Gaussians fit. The linear back end also learns which of
them are special to the species, and what its song does to the other species' views.
"""

from dataclasses import dataclass

import numpy as np

from birdhmm.arrays import Flags, Floats
from birdhmm.model.evidence import WEIGHT

# Times an example's mean squared distance from the centre, and the root of the examples a class.
RIDGE = 0.075
LEAST_RIDGE = 1e-4
_GUESSING_ROUNDS = 3


@dataclass(frozen=True, eq=False)
class BackEnd:
    weights: Floats  # (V * G, K)
    biases: Floats  # (K,)

    def scores(self, tallies: Floats) -> Floats:
        """(N, V, G + 2) -> (N, K): about 1 for a class that is there, and 0 for one that is not."""
        scores: Floats = embed(tallies) @ self.weights + self.biases
        return scores


def embed(tallies: Floats) -> Floats:
    """Unit vectors (N, V * G). Square roots let a rare syllable count beside a common one."""
    shares = tallies[:, :, :WEIGHT] / (tallies[:, :, WEIGHT, None] + np.float32(1e-20))
    shares = shares.reshape(len(tallies), shares.shape[1] * shares.shape[2])
    shares /= shares.sum(axis=1, keepdims=True) + np.float32(1e-20)
    return np.sqrt(shares, out=shares)


def fit_back_end(tallies: Floats, targets: Floats, known: Flags, weights: Floats) -> BackEnd:
    """Ridge regression onto targets (N, K). Those not `known` are filled in by the fit itself."""
    shares = weights / weights.sum()
    inputs = embed(tallies)
    centre = shares.astype(np.float32) @ inputs
    roots = np.sqrt(weights, dtype=np.float32)[:, None]
    inputs -= centre
    inputs *= roots
    # The same solution, from whichever of the two Gram matrices is the smaller.
    by_example = len(inputs) < inputs.shape[1]
    gram = inputs @ inputs.T if by_example else inputs.T @ inputs
    spread, per_class = np.trace(gram) / weights.sum(), weights.sum() / targets.shape[1]
    gram[np.diag_indices_from(gram)] += RIDGE * spread * np.sqrt(per_class) + LEAST_RIDGE
    for _ in range(1 if known.all() else _GUESSING_ROUNDS):
        mean = shares @ targets
        wanted = ((targets - mean) * roots).astype(np.float32)
        if by_example:
            fitted = inputs.T @ np.linalg.solve(gram, wanted)
        else:
            fitted = np.linalg.solve(gram, inputs.T @ wanted)
        targets = np.where(known, targets, inputs @ fitted / roots + mean)
    return BackEnd(fitted, (mean - centre @ fitted).astype(np.float32))
