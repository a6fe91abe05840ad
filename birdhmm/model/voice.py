"""One signal type of one species: its band, its GMM-HMM, and a model of all else in that band."""

from dataclasses import dataclass

import numpy as np

from birdhmm.arrays import Floats, Integers
from birdhmm.band import Band
from birdhmm.compiled import compiled
from birdhmm.hmm import GmmHmm, Mixtures
from birdhmm.hmm.mixtures import powers_of
from birdhmm.hmm.recursions import forward


@dataclass(frozen=True, eq=False)
class Voice:
    label: str
    band: Band
    hmm: GmmHmm
    background: Mixtures | None

    def explain(self, features: Floats, lengths: Integers, scale: float) -> tuple[Floats, Floats]:
        """Each frame's log likelihood (n,), and its share for each Gaussian (S * M, n).

        Likelihoods are raised to the power `scale`, and are relative to the background's if there
        is one. The HMM's state carries over from the earlier frames of a run.
        """
        powers = powers_of(features)
        log_emissions, shares = self.hmm.mixtures.explain(powers, scale)
        scores, log_states = forward(log_emissions, lengths, self.hmm.start, self.hmm.transitions)
        _share_out(np.exp(np.maximum(log_states.T, -30), dtype=np.float32, order="C"), shares)
        if self.background:
            scores -= self.background.explain(powers, scale)[0][:, 0]
        return scores, shares.reshape(-1, len(features))


@compiled
def _share_out(states: Floats, densities: Floats) -> None:
    """Scale each state's densities (S, M, n) to add up to the state's probability (S, n)."""
    factors = np.empty(states.shape[1], np.float32)
    for s in range(len(states)):
        factors[:] = 0
        for row in densities[s]:
            for t in range(len(row)):
                factors[t] += row[t]
        for t in range(len(factors)):
            factors[t] = states[s, t] / factors[t]
        for row in densities[s]:
            for t in range(len(row)):
                row[t] *= factors[t]
