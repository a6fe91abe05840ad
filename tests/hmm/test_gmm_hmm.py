import sys

import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import norm

from birdhmm.errors import BirdhmmError, ModelError
from birdhmm.hmm import GmmHmm, Mixtures


def random_model(rng, states=4, mixtures=3, dimensions=5, left_to_right=False):
    start, transitions = rng.dirichlet(np.ones(states)), rng.dirichlet(np.ones(states), states)
    if left_to_right:
        start, transitions = np.eye(states)[0], np.triu(np.tril(transitions, 1))
    shape = (states, mixtures, dimensions)
    weights = rng.dirichlet(np.ones(mixtures), states)
    emissions = Mixtures(weights, rng.normal(size=shape), rng.uniform(0.2, 2, shape))
    return GmmHmm(start, transitions / transitions.sum(axis=1, keepdims=True), emissions)


@pytest.mark.parametrize("count", [0, 1, 1234])
@pytest.mark.parametrize("scale", [1, 100])
def test_log_likelihoods_match_scipy(count, scale):
    rng = np.random.default_rng(0)
    mixtures = random_model(rng).mixtures
    frames = scale * rng.normal(size=(count, 5))
    densities = norm.logpdf(frames[:, None, None], mixtures.means, np.sqrt(mixtures.variances))
    expected = logsumexp(densities.sum(axis=3) + np.log(mixtures.weights), axis=2)
    np.testing.assert_allclose(mixtures.log_likelihoods(frames), expected, rtol=1e-5)


def test_shrinking_moves_variances_in_the_log():
    mixtures = Mixtures([[1.0]], [[[0.0, 0.0]]], [[[16.0, 1.0]]])
    shrunk = mixtures.shrunk(np.array([1.0, 16.0]), 0.75)
    np.testing.assert_allclose(shrunk.variances, [[[2, 8]]])
    assert shrunk.log_likelihoods(np.zeros((1, 2))) == pytest.approx(-np.log(2 * np.pi * 4))


@pytest.mark.parametrize("left_to_right", [False, True])
@pytest.mark.parametrize("states", [1, 2, 7])
@pytest.mark.parametrize("scale", [1, 40])
def test_scores_and_paths_match_hmmlearn(left_to_right, states, scale):
    pytest.importorskip("hmmlearn")
    rng = np.random.default_rng(states)
    model = random_model(rng, states, left_to_right=left_to_right)
    lengths = [1, 60, 2, 17]
    frames = scale * rng.normal(size=(sum(lengths), 5))
    oracle = model.to_hmmlearn()
    scores = model.frame_scores(frames, lengths)
    assert scores.sum() == pytest.approx(oracle.score(frames, lengths), rel=1e-6)
    assert scores[1:30].sum() == pytest.approx(oracle.score(frames[1:30]), rel=1e-6)
    np.testing.assert_array_equal(model.viterbi(frames, lengths), oracle.predict(frames, lengths))


def test_a_state_far_behind_can_still_win():
    mixtures = Mixtures([[1.0], [1.0]], [[[0.0]], [[100.0]]], np.ones((2, 1, 1)))
    model = GmmHmm([1, 0], [[0.5, 0.5], [0, 1]], mixtures)
    frames = np.array([[0.0], [100], [0], [0], [0]])
    staying = norm.logpdf(frames).sum() + 4 * np.log(0.5)
    assert model.frame_scores(frames, [5]).sum() == pytest.approx(staying)
    assert not model.viterbi(frames, [5]).any()


def test_empty_sequences_are_passed_over_and_wrong_lengths_refused():
    rng = np.random.default_rng(1)
    model, frames = random_model(rng), rng.normal(size=(9, 5))
    expected = model.frame_scores(frames, [4, 5])
    np.testing.assert_array_equal(model.frame_scores(frames, [0, 4, 0, 5, 0]), expected)
    assert model.frame_scores(frames[:0], []).shape == model.viterbi(frames[:0], []).shape == (0,)
    with pytest.raises(ValueError, match="add up"):
        model.viterbi(frames, [4, 6])


@pytest.mark.parametrize(
    "fault",
    [
        {"start": [1.0]},
        {"start": [1.5, -0.5]},
        {"transitions": [[1, 0], [0.2, 0.2]]},
        {"transitions": [[1, 0], [np.nan, 1]]},
        {"weights": np.ones((2, 2)) / 2},
        {"means": np.zeros((2, 3))},
        {"means": np.full((2, 1, 3), np.nan)},
        {"variances": np.zeros((2, 1, 3))},
        {"variances": np.full((2, 1, 3), -1)},
        {"variances": np.full((2, 1, 3), np.inf)},
        {"variances": np.full((2, 1, 3), 1e-60)},
    ],
)
def test_malformed_parameters_are_refused(fault):
    def build(start=(1, 0), transitions=((1, 0), (0, 1)), **changes):
        sound = {
            "weights": [[1], [1]],
            "means": np.zeros((2, 1, 3)),
            "variances": np.ones((2, 1, 3)),
        }
        return GmmHmm(start, transitions, Mixtures(**sound | changes))

    build()
    with pytest.raises(ModelError):
        build(**fault)


def test_export_without_hmmlearn_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "hmmlearn.hmm", None)
    with pytest.raises(BirdhmmError, match="pip install hmmlearn"):
        random_model(np.random.default_rng(0)).to_hmmlearn()
