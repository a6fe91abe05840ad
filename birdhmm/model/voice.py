"""One signal type of one species: its band, its GMM-HMM, and a model of all else in that band."""

from dataclasses import dataclass

from birdhmm.arrays import Flags, Floats
from birdhmm.band import Band
from birdhmm.hmm import GmmHmm, Mixtures
from birdhmm.hmm.mixtures import powers_of
from birdhmm.hmm.recursions import forward


@dataclass(frozen=True, eq=False)
class Voice:
    label: str
    band: Band
    hmm: GmmHmm
    background: Mixtures | None

    def explain(self, features: Floats, firsts: Flags, scale: float) -> tuple[Floats, Floats]:
        """Each frame's log likelihood (n,), and its share for each Gaussian (n, S * M).

        Likelihoods are raised to the power `scale`, and are relative to the background's if there
        is one. The HMM's state carries over from the earlier frames of a run.
        """
        powers = powers_of(features)
        explained = self.hmm.mixtures.explain(powers, scale)
        found = forward(explained.log_likelihoods, firsts, self.hmm.start, self.hmm.transitions)
        scores = found.scores
        if self.background:
            scores -= self.background.explain(powers, scale).log_likelihoods[:, 0]
        return scores, explained.shares(found.states)
