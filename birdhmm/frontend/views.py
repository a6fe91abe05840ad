"""Sounds as each species' filter hears them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, starmap

import numpy as np

from birdhmm.arrays import Flags, Floats, Integers
from birdhmm.band import Band
from birdhmm.frontend.background import Foreground, foreground
from birdhmm.frontend.choice import choose, envelopes
from birdhmm.frontend.features import Features, cepstral_bases
from birdhmm.frontend.prefilter import filter_gains, filtered
from birdhmm.frontend.settings import FrontEnd
from birdhmm.frontend.spectrum import mel_power

BATCH = 6000  # Frames that are best worked on at a time.
_PAUSE = 30  # Frames without a chosen one, after which the HMM starts afresh.


def prepare(samples: Floats, front_end: FrontEnd) -> Floats:
    """A sound as `views` takes it, one row a frame: mel power, or samples still to be filtered."""
    if front_end.filtering == "spectrum":
        return mel_power(samples, front_end.analysis)
    hop = front_end.analysis.hop
    return np.pad(samples, (0, -len(samples) % hop)).reshape(-1, hop)


def spectrum_of(sound: Floats, front_end: FrontEnd) -> Floats:
    """A prepared sound's unfiltered mel power (T, B)."""
    if front_end.filtering == "spectrum":
        return sound
    return mel_power(sound.ravel(), front_end.analysis)


@dataclass(frozen=True)
class View:
    """The frames that one filter chose."""

    at: Integers  # (n,), on the timeline.
    firsts: Flags  # (n,): those that begin a run, which no pause divides.
    weights: Floats  # (n,): loud frames count for more.
    features: Floats  # (n, D)
    sound: Foreground  # Before the filter.


def views(
    sounds: Sequence[Floats],
    bands: Sequence[Band],
    front_end: FrontEnd,
    frames: slice = slice(None),
) -> Iterator[View]:
    """Of a single sound, only some `frames` may be wanted, with the others as their context."""
    analysis, order = front_end.analysis, front_end.order
    sound = foreground([spectrum_of(each, front_end) for each in sounds], front_end)
    if front_end.filtering == "spectrum":
        yield from _views(sound, filter_gains(tuple(bands), order, analysis), front_end, frames)
        return
    flat = np.ones((1, analysis.bands), np.float32)
    for band in bands:
        passed = (filtered(samples.ravel(), band, order, analysis.rate) for samples in sounds)
        spectra = [mel_power(samples, analysis) for samples in passed]
        (view,) = _views(foreground(spectra, front_end), flat, front_end, frames)
        yield replace(view, sound=sound)


def _views(sound: Foreground, gains: Floats, front_end: FrontEnd, frames: slice) -> Iterator[View]:
    """All that comes before the filters (V, B), or commutes with them, is done only once."""
    loudness = envelopes(sound, gains)
    chosen = choose(sound, loudness, gains, front_end)
    steps = np.flatnonzero(chosen.any(axis=1))
    heard, start = steps * front_end.step, sound.timeline.starts[0]
    first, last, _ = frames.indices(len(loudness))
    wanted = slice(*heard.searchsorted((start + first, start + last)))
    features = Features(sound, heard, wanted, front_end)

    owners, places = chosen[steps[wanted]].T.nonzero()
    at = heard[wanted][places]
    weights = loudness[at, owners] ** front_end.loudness_weight
    firsts = np.ones(len(at), np.bool_)
    firsts[1:] = (at[1:] - at[:-1] > _PAUSE) | (owners[1:] != owners[:-1])
    bases = cepstral_bases(gains, front_end)
    bounds = owners.searchsorted(np.arange(len(gains) + 1)).tolist()
    for index, own in enumerate(starmap(slice, pairwise(bounds))):
        found = features.through(bases[index], loudness[:, index], places[own])
        yield View(at[own], firsts[own], weights[own], found, sound)
