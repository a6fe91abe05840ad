"""Fit a GMM-HMM: Viterbi initialization (segmental k-means), then Baum-Welch."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from birdhmm.arrays import Flags, Floats, Integers
from birdhmm.errors import DataError
from birdhmm.hmm.estimation import estimate_mixtures
from birdhmm.hmm.gmm_hmm import GmmHmm
from birdhmm.hmm.kmeans import cluster
from birdhmm.hmm.mixtures import powers_of
from birdhmm.hmm.probabilities import estimate_probabilities
from birdhmm.hmm.recursions import Lengths, first_frames, forward_backward, viterbi

Topology = Literal["ergodic", "left-to-right"]

_ALIGNMENT_PASSES = 3


def fit_hmm(
    frames: Floats,
    lengths: Lengths,
    *,
    states: int,
    mixtures: int,
    topology: Topology,
    frame_weights: Floats | None = None,
    variance_floor: float | Floats,
    iterations: int,
    seed: int,
) -> GmmHmm:
    """Fit a model of exactly the shape asked for to frames (T, D), however few or alike they are.

    `frame_weights` (T,) must be constant within a sequence; their scale does not matter.
    `variance_floor` is positive: one number, or one per feature. None of the Baum-Welch
    `iterations` lowers the objective, `frame_weights @ model.frame_scores(frames, lengths)`.
    A left-to-right model starts in its first state, and each state stays or steps to the next.
    """
    frames = np.asarray(frames, np.float32)
    weights = np.ones(len(frames)) if frame_weights is None else frame_weights.astype(np.float64)
    if not (weights.sum() > 0 and np.isfinite(frames).all()):
        raise DataError("training needs at least one frame, and only finite values")
    weights /= weights.mean()
    firsts = first_frames(lengths, len(frames))
    rng = np.random.default_rng(seed)

    if topology == "ergodic":
        may_start, may_step = np.ones(states, np.bool_), np.ones((states, states), np.bool_)
        path = cluster(frames, weights, states, rng)
    else:
        may_start = np.arange(states) == 0
        may_step = np.eye(states, dtype=np.bool_) | np.eye(states, k=1, dtype=np.bool_)
        path = _equal_segments(lengths, states)
    trainer = _Trainer(powers_of(frames), firsts, weights, may_start, may_step, variance_floor)

    gaussians = np.zeros(len(frames), np.int64)
    for _ in range(_ALIGNMENT_PASSES if states > 1 else 0):
        path = trainer.align(trainer.from_alignment(path, gaussians, 1))
    for state in range(states):
        inside = path == state
        gaussians[inside] = cluster(
            frames.T.compress(inside, axis=1).T, weights[inside], mixtures, rng
        )
    model = trainer.from_alignment(path, gaussians, mixtures)
    for _ in range(iterations):
        model = trainer.baum_welch(model)
    return model


def _equal_segments(lengths: Lengths, states: int) -> Integers:
    """The path that cuts each sequence into equal parts, one a state."""
    sizes = np.asarray(lengths, np.int64)
    position = np.arange(sizes.sum()) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    path: Integers = position * states // np.repeat(np.maximum(sizes, states), sizes)
    return path


@dataclass(frozen=True)
class _Trainer:
    """The data and the limits that every step of one fit shares."""

    powers: Floats  # (2D + 1, T)
    firsts: Flags  # (T,)
    weights: Floats  # (T,)
    may_start: Flags  # (S,)
    may_step: Flags  # (S, S)
    variance_floor: float | Floats

    def align(self, model: GmmHmm) -> Integers:
        log_emissions = model.mixtures.explain(self.powers).log_likelihoods
        return viterbi(log_emissions, self.firsts, model.start, model.transitions)

    def from_alignment(self, path: Integers, gaussians: Integers, mixtures: int) -> GmmHmm:
        """The model in which each frame belongs wholly to one Gaussian of one state."""
        states = len(self.may_start)
        shares = np.zeros((len(path), states * mixtures), np.float32)
        shares[np.arange(len(path)), path * mixtures + gaussians] = self.weights
        starts, steps = np.zeros(states), np.zeros(states * states)
        np.add.at(starts, path, self.weights * self.firsts)
        np.add.at(steps, path[:-1] * states + path[1:], (self.weights * ~self.firsts)[1:])
        return self._estimate(starts, steps.reshape(states, states), shares)

    def baum_welch(self, model: GmmHmm) -> GmmHmm:
        explained = model.mixtures.explain(self.powers)
        occupancy, steps = forward_backward(
            explained.log_likelihoods, self.firsts, model.start, model.transitions, self.weights
        )
        starts = occupancy[self.firsts].sum(axis=0)
        return self._estimate(starts, steps, explained.shares(occupancy))

    def _estimate(self, starts: Floats, steps: Floats, shares: Floats) -> GmmHmm:
        return GmmHmm(
            estimate_probabilities(starts, self.may_start),
            estimate_probabilities(steps, self.may_step),
            estimate_mixtures(self.powers, shares, len(starts), self.variance_floor),
        )
