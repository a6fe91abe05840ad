"""Invented birds. No two songs are quite alike, and each recording has its own background."""

from collections.abc import Callable, Iterable

import numpy as np
from numpy.random import Generator

from birdhmm.arrays import Floats

RATE = 24_000
CLIP_S = 4.0


def _note(contour_hz: Iterable[float], length_s: float, overtone: float = 0.0) -> Floats:
    points = np.array(list(contour_hz))
    along = np.linspace(0, 1, round(length_s * RATE))
    phase = 2 * np.pi * np.cumsum(np.interp(along, np.linspace(0, 1, len(points)), points)) / RATE
    return np.asarray(np.sin(np.pi * along) * (np.sin(phase) + overtone * np.sin(2 * phase)))


def _joined(notes: Iterable[Floats], pause_s: float) -> Floats:
    return np.concatenate([np.pad(note, (0, round(pause_s * RATE))) for note in notes])


def _cooer(pitch: float, tempo: float) -> Floats:
    contour_hz = pitch * np.array([620, 800, 760, 600])
    return _joined((_note(contour_hz, s / tempo, 0.4) for s in (0.2, 0.45, 0.25)), 0.08)


def _whistler(pitch: float, tempo: float) -> Floats:
    contours_hz = pitch * np.array([[2000, 2300, 3300], [3200, 2500, 2200], [2100, 3000, 2600]])
    return _joined((_note(contour_hz, 0.28 / tempo) for contour_hz in contours_hz), 0.07)


def _triller(pitch: float, tempo: float) -> Floats:
    return _joined([_note([5600 * pitch, 3600 * pitch], 0.045 / tempo)] * 14, 0.025 / tempo)


def _chirper(pitch: float, tempo: float) -> Floats:
    return _joined([_note(pitch * np.array([6200, 8300, 7000]), 0.11 / tempo)] * 4, 0.13 / tempo)


SPECIES: dict[str, Callable[[float, float], Floats]] = {
    "Synthetic chirper": _chirper,
    "Synthetic cooer": _cooer,
    "Synthetic triller": _triller,
    "Synthetic whistler": _whistler,
}


def scene(songs: Iterable[tuple[float, str]], length_s: float, random: Generator) -> Floats:
    """Each song is a start in seconds and a species, and lasts about a second."""
    count = round(length_s * RATE)
    slope = (np.fft.rfftfreq(count, 1 / RATE) + 100) ** -random.uniform(0.2, 0.6)
    samples = np.fft.irfft(np.fft.rfft(random.standard_normal(count)) * slope, count)
    samples *= random.uniform(0.005, 0.02) / samples.std()
    for start_s, species in songs:
        song = SPECIES[species](random.uniform(0.93, 1.07), random.uniform(0.88, 1.12))
        place = samples[round(start_s * RATE) :][: len(song)]
        place += random.uniform(0.08, 0.3) * song[: len(place)]
    return samples


def clip(species: str, random: Generator) -> Floats:
    starts_s = random.uniform(0.2, 0.7), random.uniform(2.1, 2.6)
    return scene([(start_s, species) for start_s in starts_s], CLIP_S, random)
