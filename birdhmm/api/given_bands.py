"""The `bands` argument of training and evaluation."""

import logging
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from birdhmm.band import Band
from birdhmm.corpus import read_bands
from birdhmm.corpus.measured_bands import measured_species
from birdhmm.errors import SettingsError
from birdhmm.files import PathLike
from birdhmm.names import species_key

DEFAULT_FILE = Path("species_bands.yaml")

Edges = Band | tuple[float, float]
BandsOption = PathLike | Mapping[str, Edges | Sequence[Band] | Mapping[str, Edges]] | None

logger = logging.getLogger(__name__)


def bands_file(option: BandsOption) -> Path | None:
    if option is None:
        return DEFAULT_FILE if os.path.lexists(DEFAULT_FILE) else None
    return None if isinstance(option, Mapping) or option == "auto" else Path(option)


def given_bands(option: BandsOption) -> dict[str, tuple[Band, ...]]:
    if isinstance(option, Mapping):
        return {str(name): _signals(name, value) for name, value in option.items()}
    file = bands_file(option)
    return read_bands(file) if file else {}


def unseen_bands(
    bands: dict[str, tuple[Band, ...]], option: BandsOption
) -> dict[str, tuple[Band, ...]]:
    """Measured bands have probably heard the test clips, so they are used only if asked for."""
    file = bands_file(option)
    keys = set(map(species_key, measured_species(file))) if file else set()
    measured = {name for name in bands if species_key(name) in keys}
    if measured and option is None:
        logger.info(
            "%s: %d measured bands may have heard the test clips, so each fold measures its own",
            *(file, len(measured)),
        )
        return {name: bands[name] for name in bands if name not in measured}
    if measured:
        logger.warning("%s: if measured on these recordings, its bands flatter the result", file)
    return bands


def _signals(name: str, value: object) -> tuple[Band, ...]:
    if isinstance(value, Mapping) and value:
        return tuple(_band(name, edges, str(signal)) for signal, edges in value.items())
    if isinstance(value, Sequence) and value and all(isinstance(band, Band) for band in value):
        return tuple(_band(name, band, band.signal) for band in value)
    return (_band(name, value, value.signal if isinstance(value, Band) else ""),)


def _band(name: str, edges: Any, signal: str) -> Band:
    try:
        pair = (edges.low_hz, edges.high_hz) if isinstance(edges, Band) else edges
        low_hz, high_hz = map(float, pair)
    except (TypeError, ValueError) as error:
        raise SettingsError(f"give the band of {name!r} as (low_hz, high_hz)") from error
    return Band(low_hz, high_hz, signal, "given")
