"""The band of one bird's song: given by the user, or estimated from its labelled syllables."""

import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from birdhmm.arrays import Floats
from birdhmm.audio import read_excerpt
from birdhmm.band import Band
from birdhmm.corpus import Recording
from birdhmm.errors import AudioError, SettingsError
from birdhmm.frontend.bands import energy_band
from birdhmm.frontend.spectrum import Analysis, mel_power
from birdhmm.model.bands import ESTIMATED
from birdhmm.names import species_key
from birdhmm.parallel import ordered_map

ENTRY = "song"  # Its name in a bands file.

_WIDE = Analysis(48_000, 512, 256, 64, 300.0, 22_000.0, 2000.0)
_RECORDINGS, _EXCERPT_S = 16, 15.0
_PROFILES_PER_TYPE = 20  # Common types count alike, so that none is left outside the band.

logger = logging.getLogger(__name__)


def song_band(
    recordings: Sequence[Recording], bands: Mapping[str, Sequence[Band]], threads: int
) -> Band:
    given = [band for name in bands if species_key(name) == ENTRY for band in bands[name]]
    if len(given) > 1:
        raise SettingsError(f"a syllable model has one band; give {ENTRY!r} only one")
    if given:
        return given[0]
    if bands:
        logger.info("no band is named %r, so the song's band is estimated", ENTRY)
    marked = [recording for recording in recordings if recording.spans]
    by_type = defaultdict(list)
    for found in ordered_map(_profiles, marked[:: len(marked) // _RECORDINGS + 1], threads):
        for label, profile in found:
            by_type[label].append(profile)
    profiles = [profile for same in by_type.values() for profile in same[:_PROFILES_PER_TYPE]]
    return Band(*energy_band(np.reshape(profiles, (-1, _WIDE.bands)), _WIDE), source=ESTIMATED)


def _profiles(recording: Recording) -> list[tuple[str, Floats]]:
    """The spectra, less the room's noise, of the first syllables."""
    start_s = max(min(span.start_s for span in recording.spans) - 1, 0)
    try:
        samples, _ = read_excerpt(recording.path, start_s, start_s + _EXCERPT_S, _WIDE.rate)
    except AudioError:
        return []  # Training reads it again, and reports it then.
    power = mel_power(samples, _WIDE)
    if not len(power):
        return []
    noise = power[np.argsort(power.sum(axis=1))[: len(power) // 10 + 1]].mean(axis=0)
    profiles = []
    for span in recording.spans:
        first, end = (round((s - start_s) / _WIDE.hop_s) for s in (span.start_s, span.end_s))
        if 0 <= first < end <= len(power):
            profiles.append((span.label, np.maximum(power[first:end].mean(axis=0) - 2 * noise, 0)))
    return profiles
