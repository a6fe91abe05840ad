"""How a view turns sound into frames of features."""

from dataclasses import dataclass
from typing import Literal

from birdhmm.frontend.spectrum import Analysis


@dataclass(frozen=True, kw_only=True)
class FrontEnd:
    analysis: Analysis
    order: int  # Of the Butterworth prefilter; 0 turns it off.
    filtering: Literal["spectrum", "samples"]  # A gain on one shared spectrum, or `sosfilt`.
    remove_background: bool
    echo: float  # How much of a delayed, decaying copy is subtracted.
    step: int  # Features are taken at every so many frames.
    loud_share: float  # The share of a view's frames, loudest first, that is scored.
    range_db: float  # Frames this far below the loudest one nearby are never scored.
    loudness_weight: float  # A frame counts as its loudness to this power.
    compression: float  # Cepstra are taken of the spectrum to this power; 0 means its logarithm.
    normalization: Literal["none", "frame", "mean"]
    cepstra: int
    deltas: int  # 1 for slopes, 2 for curvatures too, and so on.
    rhythm: bool  # Add the shape and the modulation spectrum of the view's envelope.
