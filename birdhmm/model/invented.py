"""Made-up sounds that are not the user's birds, drawn straight into the spectrogram.

They teach a model to say "unknown" to weather and machines, and to hear a bird through them.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from birdhmm.arrays import Floats
from birdhmm.frontend.spectrum import Analysis, mel_power
from birdhmm.model.pieces import NOISE, Mark, Piece

_FRAMES = 500
_ALIKE = 0.8
_WINDOW_SMEAR = np.array([0.15, 0.7, 0.15])
Random = np.random.Generator


def noise_pieces(count: int, analysis: Analysis, rng: Random) -> list[Piece]:
    kinds = (_gusts, _knocks, _harmonics, _gusts, _knocks, _harmonics, _tone)
    sounds = (kinds[index % len(kinds)](analysis, rng) for index in range(count))
    return [_outdoors(sound, analysis, rng) for sound in sounds]


def chirp_pieces(count: int, analysis: Analysis, rng: Random) -> list[Piece]:
    return [_outdoors(_chirps(analysis, rng), analysis, rng) for _ in range(count)]


def _outdoors(sound: Floats, analysis: Analysis, rng: Random) -> Piece:
    steady = _hiss(analysis, rng) * _colour(analysis, rng)
    steady *= 10 ** rng.uniform(-4.5, -1.5) / _level(steady)
    return _noise_piece(sound / _level(sound) + steady)


def strangers(pieces: Sequence[Piece], count: int, rng: Random) -> list[Piece]:
    """Birds that nobody taught: real ones, sung far higher or lower."""
    marks = [(piece, mark) for piece in pieces for mark in piece.marks if mark.label != NOISE]
    found = []
    for index in rng.integers(len(marks), size=count):
        piece, mark = marks[index]
        sound = piece.sound[max(mark.start - 50, 0) : mark.stop + 50]
        sound = sound[rng.integers(max(len(sound) - _FRAMES, 0) + 1) :][:_FRAMES]
        bands = sound.shape[1]
        shift = rng.choice([-1, 1]) * rng.integers(bands // 6, bands // 3)
        shape = np.sqrt(mark.profile / (mark.profile.sum() + 1e-30))
        if shape @ np.roll(shape, shift) < _ALIKE:  # A rasp or a drum is the same at any pitch.
            found.append(_noise_piece(np.roll(sound, shift, axis=1)))
    return found


def mixtures(pieces: Sequence[Piece], noises: Sequence[Piece], rng: Random) -> list[Piece]:
    """The pieces that hold a species, each under one of the noises."""
    sounds = np.array([noise.sound for noise in noises])
    return [
        replace(piece, sound=_overlaid(piece.sound, sounds[rng.integers(len(sounds))], rng))
        for piece in pieces
        if piece.label != NOISE
    ]


def duets(pieces: Sequence[Piece], count: int, rng: Random) -> list[Piece]:
    """At most `count` pieces, each made of two that hold different species."""
    birds, found = [piece for piece in pieces if piece.label != NOISE], []
    for first, second in rng.integers(len(birds), size=(count, 2)) if birds else ():
        one, other = birds[first], birds[second]
        if one.label != other.label:
            length = min(len(one.sound), len(other.sound), _FRAMES)
            marks = tuple(
                replace(mark, stop=min(mark.stop, length))
                for mark in (*one.marks, *other.marks)
                if mark.label != NOISE and mark.start < length
            )
            sound = _overlaid(one.sound[:length], other.sound[:length], rng)
            found.append(Piece(sound, marks, None))
    return found


def _overlaid(sound: Floats, other: Floats, rng: Random) -> Floats:
    """The sound with the other one over it, about as loud."""
    gain = _level(sound) / _level(other) * 10 ** rng.uniform(-1, 0.5)
    return sound + np.float32(gain) * np.resize(other, sound.shape)


def _level(sound: Floats) -> float:
    """The power of the loudest stretches."""
    powers = np.sort(sound.sum(axis=1))
    return float(max(powers[int(0.98 * len(sound))], 1e-4 * powers[-1])) + 1e-30


def _noise_piece(sound: Floats) -> Piece:
    sound = np.ascontiguousarray(sound, np.float32)
    return Piece(sound, (Mark(0, len(sound), NOISE, sound.sum(axis=0)),), None)


def _gusts(analysis: Analysis, rng: Random) -> Floats:
    swell = 10 ** (rng.uniform(0.4, 1.2) * _wander(rng.uniform(8, 120), rng))
    flutter = 10 ** (rng.uniform(0, 0.3) * _wander(rng.uniform(2, 6), rng))
    return np.asarray(_hiss(analysis, rng) * _colour(analysis, rng) * (swell * flutter)[:, None])


def _knocks(analysis: Analysis, rng: Random) -> Floats:
    """Clicks, drips, crackle and thuds."""
    strikes = rng.random(_FRAMES) < 10 ** rng.uniform(-2.1, -0.7)
    strikes[rng.integers(_FRAMES)] = True
    ringing = np.convolve(np.exp(-np.arange(100) / 10 ** rng.uniform(-0.7, 0.9)), _WINDOW_SMEAR)
    envelope = np.convolve(strikes * 10 ** rng.normal(0, 0.6, _FRAMES), ringing)[:_FRAMES]
    return np.asarray(_hiss(analysis, rng) * _colour(analysis, rng) * envelope[:, None])


def _harmonics(analysis: Analysis, rng: Random) -> Floats:
    """Engines, hum, dogs and voices: low pitches with many overtones."""
    pace = rng.uniform(8, 80)
    pitch_hz = 10 ** (rng.uniform(1.7, 2.85) + rng.uniform(0, 0.1) * _wander(pace, rng))
    overtones = analysis.frequencies_hz[::2] / pitch_hz[:, None]
    off_hz = (overtones - np.maximum(np.rint(overtones), 1)) * pitch_hz[:, None]
    comb = np.exp(-np.minimum((off_hz / 45) ** 2, 20)) @ analysis.filters.T[::2]
    breath = 10 ** rng.uniform(-3, -0.5) * _hiss(analysis, rng)
    envelope = 10 ** (2 * np.minimum(_wander(pace, rng) - rng.uniform(-0.5, 1), 0.2))
    return np.asarray((comb + breath) * _colour(analysis, rng) * envelope[:, None])


def _chirps(analysis: Analysis, rng: Random) -> Floats:
    """A made-up bird: one gliding note, repeated in bursts."""
    length = int(10 ** rng.uniform(0.6, 1.6))
    along = np.arange(_FRAMES) % int(length * rng.uniform(1.2, 3)) / length
    turns = rng.uniform(3, analysis.bands - 4) + rng.normal(0, rng.uniform(0.5, 4), 3)
    track = np.interp(along, (0, 0.5, 1), turns) + rng.uniform(0, 2) * _wander(40, rng)
    distances = (np.arange(analysis.bands) - track[:, None]) / 10 ** rng.uniform(-0.2, 0.5)
    envelope = np.sin(np.pi * np.minimum(along, 1)) ** 2 * (_wander(60, rng) > -0.5) + 1e-6
    return np.asarray(np.exp(-np.minimum(distances**2, 20)) * envelope[:, None])


def _tone(analysis: Analysis, rng: Random) -> Floats:
    """A whine that starts or stops."""
    times = np.arange(_FRAMES * analysis.hop) / analysis.rate
    start_s = rng.uniform(-1, 3)
    sounding = (times > start_s) & (times < max(start_s, 0) + rng.uniform(1.5, 4))
    pitch_hz = rng.choice(analysis.centres_hz) * rng.uniform(0.97, 1.03)
    return mel_power(np.sin(2 * np.pi * pitch_hz * times) * sounding, analysis)


def _colour(analysis: Analysis, rng: Random) -> Floats:
    """A spectrum that falls with frequency, and has a few broad resonances."""
    knots = rng.normal(0, rng.uniform(0.1, 0.7), rng.integers(3, 12))
    bumps = np.interp(np.linspace(0, len(knots) - 1, analysis.bands), range(len(knots)), knots)
    return np.asarray(10**bumps * (analysis.centres_hz + 500) ** -rng.uniform(0, 3.5))


def _wander(frames_a_step: float, rng: Random) -> Floats:
    steps = np.arange(_FRAMES) / frames_a_step
    knots: Sequence[float] = rng.standard_normal(int(steps[-1]) + 2).tolist()
    return np.interp(steps, range(len(knots)), knots)


def _hiss(analysis: Analysis, rng: Random) -> Floats:
    return _white_noise(analysis)[rng.integers(2 * _FRAMES) :][:_FRAMES]


@cache
def _white_noise(analysis: Analysis) -> Floats:
    samples = np.random.default_rng(0).standard_normal(3 * _FRAMES * analysis.hop, np.float32)
    power = mel_power(samples, analysis)
    return np.asarray(power / power.mean())
