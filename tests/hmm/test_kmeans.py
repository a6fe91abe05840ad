import numpy as np
import pytest

from birdhmm.hmm.kmeans import cluster


@pytest.mark.parametrize("seed", range(10))
def test_clouds_far_apart_are_found_and_weightless_frames_get_no_centre(seed):
    rng = np.random.default_rng(seed)
    truth = rng.integers(5, size=200)
    frames = (1000 * np.eye(5)[truth] + rng.normal(size=(200, 5))).astype(np.float32)
    weighed = truth < 4
    found = cluster(frames, weighed.astype(float), 4, rng)
    assert len(set(zip(truth[weighed], found[weighed], strict=True))) == len(set(found)) == 4
