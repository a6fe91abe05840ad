"""The demo's files: training clips, unseen clips, and a morning on a memory card."""

from pathlib import Path

import numpy as np
from scipy.io import wavfile

from birdhmm.arrays import Floats
from birdhmm.demo.synthetic import CLIP_S, RATE, SPECIES, clip, scene
from birdhmm.files import atomic_writer

CLIPS_PER_SPECIES = 8
_SONGS_BY_HOUR = {4: 3, 5: 9, 6: 7, 7: 4, 8: 0}
_TAKE_S, _SLOT_S = 30, 3


def write_recordings(folder: Path) -> int:
    """Fill `data`, `unseen` and `card` in `folder`. Returns the number of songs on the card."""
    random = np.random.default_rng(0)
    for species in SPECIES:
        for number in range(1, CLIPS_PER_SPECIES + 1):
            _write(folder / "data" / species / f"{number}.wav", clip(species, random))
        _write(folder / "unseen" / f"{species.split()[-1]}.wav", clip(species, random))
    _write(folder / "unseen" / "wind.wav", scene([], CLIP_S, random))
    for hour, count in _SONGS_BY_HOUR.items():
        slots = random.choice(_TAKE_S // _SLOT_S, count, replace=False)
        songs = [
            (_SLOT_S * slot + random.uniform(0.3, 1), str(random.choice(list(SPECIES))))
            for slot in slots
        ]
        _write(folder / "card" / f"20260501_{hour:02}0000.WAV", scene(songs, _TAKE_S, random))
    return sum(_SONGS_BY_HOUR.values())


def _write(path: Path, samples: Floats) -> None:
    with atomic_writer(path) as file:
        wavfile.write(file, RATE, np.rint(np.clip(samples, -1, 1) * 32767).astype(np.int16))
