"""Which voices a recording's sample rate leaves room for."""

from functools import lru_cache

import numpy as np

from birdhmm.arrays import Flags
from birdhmm.model.scorer import Scorer
from birdhmm.text_table import some


@lru_cache(maxsize=4)
def possible_species(scorer: Scorer, rate: int) -> tuple[Flags, tuple[str, ...]]:
    """Those with at least half of one of their bands in the recording, and a warning if not all."""
    middles_hz = np.array([(voice.band.low_hz + voice.band.high_hz) / 2 for voice in scorer.voices])
    possible = scorer.per_species(rate / 2 - middles_hz[None])[0] >= 0
    if possible.all():
        return possible, ()
    left_out = [name for name, fits in zip(scorer.species, possible, strict=True) if not fits]
    warning = (
        f"recordings at {rate} Hz hold nothing above {rate / 2:g} Hz, "
        f"so they are not searched for {some(left_out)}"
    )
    return possible, (warning,)
