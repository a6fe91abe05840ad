"""What can be chosen about a syllable model. The defaults are the `syllables` preset."""

from dataclasses import dataclass, fields
from numbers import Integral, Real
from typing import Any

from birdhmm.errors import SettingsError

HOP_S = 0.002

_LIMITS = {
    "order": (0, 24),
    "states": (2, 32),
    "mixtures": (1, 16),
    "gap_mixtures": (1, 256),
    "emission_scale": (0.01, 1),
    "shrinkage": (0, 1),
    "iterations": (0, 100),
    "seed": (0, 2**63),
}


@dataclass(frozen=True, kw_only=True)
class SyllableSettings:
    """Raises SettingsError for a value of the wrong kind or past its limit."""

    order: int = 2  # Of the Butterworth prefilter.
    states: int = 8  # Per syllable type; short types get fewer.
    mixtures: int = 4  # Gaussians per state; rare types get fewer.
    gap_mixtures: int = 40
    # Frames overlap heavily, so each is worth far less than its likelihood says.
    emission_scale: float = 0.2
    shrinkage: float = 0.3  # How far variances move, in the log, to that of all frames.
    iterations: int = 4  # Of Baum-Welch.
    seed: int = 0

    def __post_init__(self) -> None:
        for field in fields(self):
            value, whole = getattr(self, field.name), field.type is int
            is_number = isinstance(value, Integral if whole else Real)
            low, high = _LIMITS[field.name]
            if not (is_number and low <= value <= high):
                raise SettingsError(
                    f"{field.name} must be a {'whole ' * whole}number from {low} to {high} for "
                    f"syllables, not {value!r}"
                )
            object.__setattr__(self, field.name, int(value) if whole else float(value))

    @property
    def preset(self) -> str:
        return "syllables"


def syllable_settings(**changes: Any) -> SyllableSettings:
    for name in sorted(changes.keys() - _LIMITS.keys()):
        raise SettingsError(f"syllables have no setting {name!r}; choose from {', '.join(_LIMITS)}")
    return SyllableSettings(**changes)
