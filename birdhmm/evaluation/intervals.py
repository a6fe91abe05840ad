"""How far a measured share may be from the true one."""

import numpy as np
from numpy.typing import ArrayLike

_RESAMPLES = 2000
_Z = 1.96


def share_interval(hits: ArrayLike, groups: ArrayLike) -> tuple[float, float]:
    """The 95% interval of the mean of `hits`, from resampling whole groups.

    It is never narrower than Wilson's for independent clips: resampling alone would be certain
    of a perfect score on ten clips.
    """
    hits = np.asarray(hits, float)
    low, high = resampled_interval(hits, groups)
    least_low, least_high = wilson_interval(hits.sum(), len(hits))
    return min(low, least_low), max(high, least_high)


def resampled_interval(values: ArrayLike, groups: ArrayLike) -> tuple[float, float]:
    _, members = np.unique(np.asarray(groups, str), return_inverse=True)
    sizes, sums = np.bincount(members), np.bincount(members, np.asarray(values, float))
    random = np.random.default_rng(0)
    draws = (random.integers(len(sizes), size=len(sizes)) for _ in range(_RESAMPLES))
    low, high = np.quantile([sums[d].sum() / sizes[d].sum() for d in draws], [0.025, 0.975])
    return float(low), float(high)


def wilson_interval(hits: float, count: float) -> tuple[float, float]:
    centre = (hits + _Z**2 / 2) / (count + _Z**2)
    reach = _Z * np.sqrt(hits * (count - hits) / count + _Z**2 / 4) / (count + _Z**2)
    return max(float(centre - reach), 0.0), min(float(centre + reach), 1.0)
