"""Every setting of a species model, and the presets: sets of values for the one pipeline."""

import difflib
from dataclasses import dataclass, fields, replace
from numbers import Integral, Real
from typing import Any, get_args, get_type_hints

from birdhmm.errors import SettingsError
from birdhmm.frontend.settings import FrontEnd
from birdhmm.frontend.spectrum import Analysis
from birdhmm.frontend.timeline import CELL
from birdhmm.hmm import Topology

MAX_GAUSSIANS = 512  # States times mixtures.
MAX_VIEWS = 500  # Species, counting each signal type.
MAX_STEP = 4
_LIMITS = {
    "order": (0, 24),
    "states": (1, 64),
    "mixtures": (1, 128),
    "iterations": (0, 100),
    "seed": (0, 2**63),
    "calibration_folds": (0, 10),
    "step": (1, MAX_STEP),
    "cepstra": (1, 40),
    "deltas": (0, 6),
    "range_db": (1, 300),
    "background_gaussians": (0, MAX_GAUSSIANS),
    "emission_scale": (0.01, 1),
    "loud_share": (0.01, 1),
    "echo": (0, 2),
}


@dataclass(frozen=True, kw_only=True)
class Settings(FrontEnd):
    """Raises SettingsError for a value of the wrong kind or past its limit."""

    preset: str
    states: int
    mixtures: int  # Gaussians a state.
    topology: Topology
    iterations: int  # Of Baum-Welch.
    shrinkage: float  # How far variances move, in the log, to those of all sound in the view.
    background_gaussians: int  # In the model that each view is compared with; 0 for raw likelihood.
    emission_scale: float  # Frames overlap, so each is worth less than its likelihood says.
    back_end: bool  # Score by which Gaussians win the frames, not by mean log likelihood.
    invented_noise: bool  # Also train against made-up wind, engines, knocks and strange birds.
    calibration_folds: int  # 0 skips calibration, and leaves the confidence cautious.
    seed: int

    def __post_init__(self) -> None:
        for name, kind in _KINDS.items():
            object.__setattr__(self, name, _checked(name, getattr(self, name), kind))
        if self.states * self.mixtures > MAX_GAUSSIANS:
            raise SettingsError(f"states times mixtures must be at most {MAX_GAUSSIANS}")
        if CELL % self.step:
            raise SettingsError(f"step must be 1, 2 or 4, not {self.step}")
        if self.cepstra > self.analysis.bands:
            raise SettingsError(f"cepstra must be at most the {self.analysis.bands} mel bands")
        if self.invented_noise and self.filtering == "samples":
            raise SettingsError("invented noise is a spectrum; turn it off to filter samples")


_KINDS = get_type_hints(Settings)


def _checked(name: str, value: Any, kind: Any) -> Any:
    if kind in (int, float):
        low, high = _LIMITS.get(name, (0, 1))
        if isinstance(value, Integral if kind is int else Real) and low <= float(value) <= high:
            return kind(value)
        number = "whole number" if kind is int else "number"
        raise SettingsError(f"{name} must be a {number} from {low} to {high}, not {value!r}")
    if choices := get_args(kind):
        if value not in choices:
            raise SettingsError(f"{name} must be {' or '.join(choices)}, not {value!r}")
    elif not isinstance(value, kind):
        raise SettingsError(f"{name} must be of type {kind.__name__}, not {value!r}")
    return value


_BIRDS = Settings(
    preset="birds",
    analysis=Analysis(24_000, 640, 240, 40, 200.0, 11_500.0, 1200.0),
    order=1,
    filtering="spectrum",
    remove_background=True,
    echo=1.0,
    step=2,
    loud_share=0.5,
    range_db=40.0,
    loudness_weight=0.7,
    compression=0.2,
    normalization="frame",
    cepstra=16,
    deltas=4,
    rhythm=False,
    states=4,
    mixtures=12,
    topology="ergodic",
    iterations=6,
    shrinkage=0.8,
    background_gaussians=4,
    emission_scale=0.35,
    back_end=True,
    invented_noise=True,
    calibration_folds=3,
    seed=0,
)
_SOUNDS = replace(
    _BIRDS,
    preset="sounds",
    analysis=Analysis(24_000, 768, 240, 40, 30.0, 11_500.0),
    order=0,
    remove_background=False,
    echo=0.0,
    loud_share=1.0,
    loudness_weight=0.0,
    compression=0.1,
    deltas=3,
    rhythm=True,
    invented_noise=False,
)
_WORDS = replace(
    _SOUNDS,
    preset="words",
    analysis=Analysis(16_000, 400, 160, 32, 60.0, 7600.0),
    step=1,
    range_db=60.0,
    compression=0.0,
    normalization="mean",
    cepstra=13,
    rhythm=False,
    states=10,
    mixtures=24,
    topology="left-to-right",
    iterations=10,
    shrinkage=0.1,
)
_PAPER = replace(
    _BIRDS,
    preset="paper",
    analysis=Analysis(24_000, 512, 240, 40, 0.0, 12_000.0),
    order=4,
    filtering="samples",
    remove_background=False,
    echo=0.0,
    step=1,
    loud_share=1.0,
    range_db=300.0,
    loudness_weight=0.0,
    compression=0.0,
    normalization="none",
    cepstra=13,
    deltas=2,
    rhythm=False,
    states=8,
    mixtures=4,
    shrinkage=0.0,
    background_gaussians=0,
    emission_scale=1.0,
    back_end=False,
    invented_noise=False,
)
PRESETS = {settings.preset: settings for settings in (_BIRDS, _PAPER, _SOUNDS, _WORDS)}


def preset_settings(name: str, **changes: Any) -> Settings:
    if name not in PRESETS:
        raise SettingsError(f"no preset {name!r}; choose from {', '.join(PRESETS)}")
    known = [field.name for field in fields(Settings) if field.name != "preset"]
    for key in sorted(changes.keys() - known):
        hints = difflib.get_close_matches(key, known) or known
        raise SettingsError(f"no setting {key!r}; choose from {', '.join(hints)}")
    return replace(PRESETS[name], **changes)
