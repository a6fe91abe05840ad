"""Segment and label one bird's syllables: arrays in, spans out.

A span covers frames round(start_s / HOP_S) up to round(end_s / HOP_S), in training and decoding.
"""

from birdhmm.song.decoding import find_syllables
from birdhmm.song.examples import Examples, cut_examples
from birdhmm.song.features import SongFrontEnd
from birdhmm.song.model import SongModel
from birdhmm.song.settings import HOP_S, SyllableSettings, syllable_settings
from birdhmm.song.training import train_song

__all__ = [
    "HOP_S",
    "Examples",
    "SongFrontEnd",
    "SongModel",
    "SyllableSettings",
    "cut_examples",
    "find_syllables",
    "syllable_settings",
    "train_song",
]
