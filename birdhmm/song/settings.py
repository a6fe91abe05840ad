"""What can be chosen about a song model."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class SongSettings:
    states: int = 12  # Per syllable type; short types get fewer.
    mixtures: int = 3  # Gaussians per state; rare types get one.
    gap_mixtures: int = 32
    edge_s: float = 0.008  # How much of the gap on each side is learnt with the syllable.
    # Frames overlap heavily, so each is worth far less than its likelihood says.
    emission_scale: float = 0.2
    shrinkage: float = 0.2  # How far variances move, in the log, to that of all frames.
    iterations: int = 4
    seed: int = 0
