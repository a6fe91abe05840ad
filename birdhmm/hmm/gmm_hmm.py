"""A hidden Markov model whose states emit Gaussian mixtures."""

from dataclasses import dataclass
from typing import Any

from birdhmm.arrays import Flags, Floats, Integers
from birdhmm.errors import BirdhmmError
from birdhmm.hmm.mixtures import Mixtures
from birdhmm.hmm.probabilities import checked_probabilities
from birdhmm.hmm.recursions import Lengths, first_frames, forward, viterbi


@dataclass(frozen=True, eq=False)
class GmmHmm:
    """Raises ModelError if malformed. As in hmmlearn, a sequence may end in any state."""

    start: Floats  # (S,)
    transitions: Floats  # (S, S), from row to column
    mixtures: Mixtures

    def __post_init__(self) -> None:
        states = self.mixtures.states
        start = checked_probabilities(self.start, (states,), "start probabilities")
        transitions = checked_probabilities(self.transitions, (states, states), "transitions")
        object.__setattr__(self, "start", start)
        object.__setattr__(self, "transitions", transitions)

    def frame_scores(self, frames: Floats, lengths: Lengths) -> Floats:
        """log p(frame | earlier frames of its sequence) (T,). They sum to the log likelihood."""
        return forward(*self._trellis(frames, lengths)).scores

    def viterbi(self, frames: Floats, lengths: Lengths) -> Integers:
        """The state of each frame (T,) on its sequence's likeliest path."""
        return viterbi(*self._trellis(frames, lengths))

    def to_hmmlearn(self) -> Any:
        """The same model as a `hmmlearn.hmm.GMMHMM`."""
        try:
            from hmmlearn.hmm import GMMHMM
        except ImportError as error:
            raise BirdhmmError("exporting needs hmmlearn: pip install hmmlearn") from error

        states, mixtures, dimensions = self.mixtures.means.shape
        model = GMMHMM(states, mixtures, covariance_type="diag", init_params="")
        model.n_features = dimensions
        model.startprob_ = self.start.copy()
        model.transmat_ = self.transitions.copy()
        model.weights_ = self.mixtures.weights.copy()
        model.means_ = self.mixtures.means.copy()
        model.covars_ = self.mixtures.variances.copy()
        return model

    def _trellis(self, frames: Floats, lengths: Lengths) -> tuple[Floats, Flags, Floats, Floats]:
        firsts = first_frames(lengths, len(frames))
        return self.mixtures.log_likelihoods(frames), firsts, self.start, self.transitions
