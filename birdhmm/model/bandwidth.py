"""Which voices a recording's sample rate leaves room for."""

import numpy as np

from birdhmm.arrays import Flags
from birdhmm.audio.reader import Reader
from birdhmm.corpus.recording import some
from birdhmm.model.scorer import Scorer


def possible_species(scorer: Scorer, reader: Reader) -> tuple[Flags, tuple[str, ...]]:
    """Those with at least half of one of their bands in the recording, and a warning if not all."""
    middles_hz = np.array([(voice.band.low_hz + voice.band.high_hz) / 2 for voice in scorer.voices])
    possible = scorer.per_species(reader.source_rate / 2 - middles_hz[None])[0] >= 0
    if possible.all():
        return possible, ()
    left_out = [name for name, fits in zip(scorer.species, possible, strict=True) if not fits]
    warning = (
        f"recordings at {reader.source_rate} Hz hold nothing above {reader.source_rate / 2:g} Hz, "
        f"so they are not searched for {some(left_out)}"
    )
    return possible, (warning,)
