"""One signal type of one species: its band, its GMM-HMM, and a model of all else in that band."""

from dataclasses import dataclass

import numpy as np

from birdhmm.arrays import Floats, Integers
from birdhmm.band import Band
from birdhmm.errors import ModelError
from birdhmm.hmm import GmmHmm, Mixtures, fit_hmm
from birdhmm.hmm.mixtures import powers_of
from birdhmm.hmm.recursions import forward
from birdhmm.model.settings import Settings

_VARIANCE_FLOOR = 0.01  # Of the variance of all sound in the view.
_BACKGROUND_ITERATIONS = 2


@dataclass(frozen=True, eq=False)
class Voice:
    label: str
    band: Band
    centre: Floats  # (D,); the mixtures describe (features - centre) / spread.
    spread: Floats  # (D,)
    hmm: GmmHmm
    background: Mixtures | None

    def __post_init__(self) -> None:
        shape = (self.hmm.mixtures.dimensions,)
        if not (
            self.centre.shape == self.spread.shape == shape
            and np.isfinite(self.centre + self.spread).all()
            and (self.spread > 0).all()
            and (self.background is None or self.background.means.shape[::2] == (1, *shape))
        ):
            raise ModelError(f"the parts of the model of {self.label} do not fit each other")

    def explain(self, features: Floats, lengths: Integers, scale: float) -> tuple[Floats, Floats]:
        """Each frame's log likelihood (n,), and its share for each Gaussian (S * M, n).

        Likelihoods are raised to the power `scale`, and are relative to the background's if there
        is one. The HMM's state carries over from the earlier frames of a run.
        """
        powers = powers_of((features - self.centre) / self.spread)
        powers *= scale
        log_emissions, shares = self.hmm.mixtures.explain(powers)
        scores, log_states = forward(log_emissions, lengths, self.hmm.start, self.hmm.transitions)
        states = np.exp(np.maximum(log_states.T, -30), dtype=np.float32, order="C")
        shares *= (states / shares.sum(axis=1))[:, None]
        if self.background:
            scores -= self.background.explain(powers)[0][:, 0]
        return scores, shares.reshape(-1, len(features))


@dataclass(frozen=True)
class Frames:
    features: Floats  # (n, D)
    weights: Floats  # (n,), constant within a run.
    lengths: Integers  # Of the runs.


def fit_voice(label: str, band: Band, own: Frames, everything: Floats, settings: Settings) -> Voice:
    """`everything` (n, D) is a sample of what this view hears in all of the training audio."""
    centre, spread = everything.mean(axis=0), everything.std(axis=0)
    spread = np.maximum(spread, 1e-3 * spread.max() + 1e-6)
    hmm = fit_hmm(
        (own.features - centre) / spread,
        own.lengths,
        frame_weights=own.weights,
        states=settings.states,
        mixtures=settings.mixtures,
        topology=settings.topology,
        variance_floor=_VARIANCE_FLOOR,
        iterations=settings.iterations,
        seed=settings.seed,
    )
    background, variance = None, np.ones(len(centre))
    if settings.background_gaussians:
        background = fit_hmm(
            (everything - centre) / spread,
            [len(everything)],
            states=1,
            mixtures=settings.background_gaussians,
            topology="ergodic",
            variance_floor=_VARIANCE_FLOOR,
            iterations=_BACKGROUND_ITERATIONS,
            seed=settings.seed,
        ).mixtures
        variance = background.weights[0] @ background.variances[0]
        background = background.shrunk(variance, settings.shrinkage)
    hmm = GmmHmm(hmm.start, hmm.transitions, hmm.mixtures.shrunk(variance, settings.shrinkage))
    return Voice(label, band, centre, spread, hmm, background)
