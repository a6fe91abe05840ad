"""Segment and label one bird's syllables, from features: arrays in, spans out.

A span covers frames round(start_s / hop_s) up to round(end_s / hop_s), in training and decoding.
"""

from birdhmm.song.decoding import find_syllables
from birdhmm.song.model import SongModel
from birdhmm.song.settings import SongSettings
from birdhmm.song.training import train_song

__all__ = ["SongModel", "SongSettings", "find_syllables", "train_song"]
