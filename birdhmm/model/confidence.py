"""From clues to the chance that a species is right."""

from dataclasses import dataclass

import numpy as np

from birdhmm.arrays import Floats
from birdhmm.errors import ModelError
from birdhmm.logistic import chances


@dataclass(frozen=True, eq=False)
class Confidence:
    """Logistic coefficients, each set with its bias last."""

    clip: Floats
    moment: Floats
    calibrated: bool

    def __post_init__(self) -> None:
        shapes = (self.clip.shape, self.moment.shape)
        if shapes != ((3,), (7,)) or not np.isfinite([*self.clip, *self.moment]).all():
            raise ModelError("the model's calibration is malformed")

    def of_clip(self, clues: Floats) -> Floats:
        """(species, 2) -> (species,). Only one can be the answer, so they add up to at most 1."""
        found = chances(clues @ self.clip[:-1] + self.clip[-1])
        return found / max(float(found.sum()), 1.0)

    def of_moments(self, clues: Floats) -> Floats:
        return chances(clues @ self.moment[:-1] + self.moment[-1])


# It asks for a clear lead. Calibration starts from here, and stays near if it has little to go on.
CAUTIOUS = Confidence(
    clip=np.array([4.0, 6.0, -3.0]),
    moment=np.array([4.0, 3.0, 2.0, 2.0, 0.0, 0.0, -4.0]),
    calibrated=False,
)
