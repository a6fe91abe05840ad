"""From clues to the chance that a species is right."""

from dataclasses import dataclass

import numpy as np

from birdhmm.arrays import Floats, Integers
from birdhmm.errors import ModelError
from birdhmm.logistic import chances


@dataclass(frozen=True, eq=False)
class Confidence:
    """Logistic coefficients, each set with its bias last."""

    clip: Floats
    moment: Floats
    margins: Integers  # Frames that a detection gains before and after, as the marks had them.
    calibrated: bool

    def __post_init__(self) -> None:
        if not (
            (self.clip.shape, self.moment.shape, self.margins.shape) == ((4,), (6,), (2,))
            and np.isfinite([*self.clip, *self.moment]).all()
            and (self.margins >= 0).all()
        ):
            raise ModelError("the model's calibration is malformed")

    def of_clip(self, clues: Floats) -> Floats:
        """(species, 3) -> (species,). Only one can be the answer, so they add up to at most 1."""
        found = chances(clues @ self.clip[:-1] + self.clip[-1])
        # Calibration saw only leading candidates, so it is the long tail that has to give way.
        others = np.arange(len(found)) != found.argmax()
        found[others] *= min((1 - found.max()) / (found[others].sum() + 1e-30), 1)
        return found

    def of_moments(self, clues: Floats) -> Floats:
        return chances(clues @ self.moment[:-1] + self.moment[-1])


# It asks for a clear lead. Calibration falls back on it for whatever its trials do not settle.
CAUTIOUS = Confidence(
    clip=np.array([4.0, 6.0, -6.0, -3.0]),
    moment=np.array([4.0, 3.0, 2.0, 0.0, 1.0, -4.0]),
    margins=np.zeros(2, np.int64),
    calibrated=False,
)
