"""Hidden Markov models with Gaussian mixtures: arrays in, arrays out.

Shapes are written with T frames, D features, S states and M Gaussians a state. Sequences lie end
to end in one array of frames, and `lengths` says how many frames each has.
"""

from birdhmm.hmm.gmm_hmm import GmmHmm
from birdhmm.hmm.mixtures import Mixtures
from birdhmm.hmm.recursions import viterbi
from birdhmm.hmm.training import Topology, fit_hmm

__all__ = ["GmmHmm", "Mixtures", "Topology", "fit_hmm", "viterbi"]
