import numpy as np
import pytest

from birdhmm.errors import DataError
from birdhmm.hmm import fit_hmm

topologies = pytest.mark.parametrize("topology", ["ergodic", "left-to-right"])


def fit(frames, lengths, topology, **changes):
    options = {"states": 3, "mixtures": 2, "variance_floor": 1e-3, "iterations": 5, "seed": 0}
    return fit_hmm(frames, lengths, topology=topology, **options | changes)


def three_steps(rng, count=40, step=1.5):
    """Sequences that dwell at -step, 0 and step in turn: frames, lengths and true states."""
    paths = [np.repeat([0, 1, 2], rng.integers(2, 12, 3)) for _ in range(count)]
    path = np.concatenate(paths)
    frames = step * (path[:, None] - 1) + rng.normal(size=(len(path), 4))
    return frames, [len(p) for p in paths], path


@topologies
def test_one_update_matches_hmmlearn(topology):
    pytest.importorskip("hmmlearn")
    frames, lengths, _ = three_steps(np.random.default_rng(0), step=0.7)
    before, after = (fit(frames, lengths, topology, iterations=n) for n in (1, 2))
    oracle = before.to_hmmlearn().set_params(n_iter=1)
    oracle.fit(frames, lengths)
    # hmmlearn centres its variances on the means of the step before.
    variances = oracle.covars_ - (oracle.means_ - before.mixtures.means) ** 2
    np.testing.assert_allclose(after.start, oracle.startprob_, atol=1e-4)
    np.testing.assert_allclose(after.transitions, oracle.transmat_, atol=1e-4)
    np.testing.assert_allclose(after.mixtures.weights, oracle.weights_, atol=1e-4)
    np.testing.assert_allclose(after.mixtures.means, oracle.means_, atol=1e-4)
    np.testing.assert_allclose(after.mixtures.variances, variances, atol=1e-4)


@topologies
@pytest.mark.parametrize(("states", "floor"), [(1, 1e-3), (3, 1e-3), (6, 0.8)])
def test_the_objective_never_falls(topology, states, floor):
    rng = np.random.default_rng(states)
    frames, lengths, _ = three_steps(rng)
    weights = np.repeat(rng.uniform(0.1, 3, len(lengths)), lengths)
    options = {"states": states, "variance_floor": floor, "frame_weights": weights}
    models = [fit(frames, lengths, topology, iterations=n, **options) for n in range(12)]
    objective = [weights @ model.frame_scores(frames, lengths) / len(frames) for model in models]
    assert np.diff(objective).min() > -1e-6
    assert objective[-1] > objective[0]


@topologies
def test_the_true_states_are_found(topology):
    frames, lengths, path = three_steps(np.random.default_rng(2), step=3)
    model = fit(frames, lengths, topology, mixtures=1)
    rank = model.mixtures.means[:, 0, 0].argsort().argsort()
    assert (rank[model.viterbi(frames, lengths)] == path).mean() > 0.99


def test_a_weight_counts_like_repeating_the_sequence():
    frames, lengths, _ = three_steps(np.random.default_rng(3), count=6)
    first = lengths[0]
    weights = np.where(np.arange(len(frames)) < first, 0.02, 0.01)
    weighted = fit(frames, lengths, "left-to-right", mixtures=1, frame_weights=weights)
    doubled = np.vstack([frames[:first], frames])
    repeated = fit(doubled, [first, *lengths], "left-to-right", mixtures=1)
    np.testing.assert_allclose(weighted.transitions, repeated.transitions, atol=1e-4)
    np.testing.assert_allclose(weighted.mixtures.means, repeated.mixtures.means, atol=1e-4)


def test_the_seed_decides_the_model():
    frames, lengths, _ = three_steps(np.random.default_rng(4))
    a, b, c = (fit(frames, lengths, "ergodic", seed=seed).mixtures.means for seed in (1, 1, 2))
    np.testing.assert_array_equal(a, b)
    assert not np.array_equal(a, c)


@topologies
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(40))
def test_degenerate_data_gives_a_whole_finite_model(topology, seed):
    rng = np.random.default_rng(seed)
    lengths = [1] if seed < 4 else [*rng.integers(0, 6, rng.integers(0, 5)), rng.integers(1, 30)]
    distinct = rng.normal(size=(rng.choice([1, 2, 50]), 3)) * rng.choice([0, 1e-8, 1, 1e4], 3)
    frames = distinct[rng.integers(len(distinct), size=sum(lengths))]
    states, mixtures = rng.integers(1, 10, 2)
    model = fit(frames, lengths, topology, states=states, mixtures=mixtures)
    assert model.mixtures.means.shape == (states, mixtures, 3)
    assert model.mixtures.variances.min() >= 1e-3
    assert np.isfinite(model.frame_scores(100 * rng.normal(size=(20, 3)), [20])).all()


@pytest.mark.parametrize("frames", [np.zeros((0, 2)), np.full((3, 2), np.nan)])
def test_unusable_frames_are_refused(frames):
    with pytest.raises(DataError):
        fit(frames, [len(frames)], "ergodic")
