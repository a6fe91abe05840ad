"""What a cage might sound like without song. Training songs are often cut too close to tell."""

import numpy as np

from birdhmm.arrays import Floats
from birdhmm.frontend.spectrum import mel_power
from birdhmm.model.invented import noise_pieces
from birdhmm.song import SongFrontEnd
from birdhmm.song.features import SOUND_DIMENSIONS

_SOUNDS = 84
_PARTS, _STRIDE = 4, 3  # Each sound is cut into examples, of every so many frames.


def invented_noises(front_end: SongFrontEnd, seed: int) -> list[Floats]:
    """Features of made-up knocks, gusts and whines, of steady noise, and of silence."""
    analysis, rng = front_end.analysis, np.random.default_rng(seed)
    sounds = [piece.sound for piece in noise_pieces(_SOUNDS, analysis, rng)]
    colours = [sound.mean(axis=0) for sound in sounds[::4]]
    sounds += [colour * mel_power(rng.normal(size=analysis.rate), analysis) for colour in colours]
    sounds.append(np.zeros_like(sounds[0]))
    features = (np.vstack(list(front_end.describe([sound]))) for sound in sounds)
    sampled = (frames[::_STRIDE, :SOUND_DIMENSIONS] for frames in features)
    return [part for frames in sampled for part in np.array_split(frames, _PARTS)]
