"""The bands file: each species' frequency band, in YAML that is easy to edit by hand."""

import logging
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from birdhmm.band import Band
from birdhmm.corpus.bands_yaml import Entry, read_entries
from birdhmm.errors import DataError, SettingsError
from birdhmm.files import PathLike
from birdhmm.labels.numbers import frequency
from birdhmm.labels.table import column_key
from birdhmm.names import near_match, species_key, species_name
from birdhmm.tables import printable
from birdhmm.text_table import some

MAX_SIGNALS = 16
_EXAMPLE = "{low_hz: 2500, high_hz: 7500}"
_EDGES = ("lowhz", "highhz")
_LOWEST_TOP_HZ = 50  # A band that ends below this was typed in kHz.

logger = logging.getLogger(__name__)


def read_bands(path: PathLike) -> dict[str, tuple[Band, ...]]:
    """Raises SettingsError, naming the line, for anything that is not a band."""
    path = Path(path)
    try:
        return {
            species_name(species.key): _species_bands(species, path.name)
            for species in _distinct(read_entries(path))
        }
    except DataError as error:
        raise SettingsError(str(error)) from error


def format_bands(bands: Mapping[str, Sequence[Band]], header: str) -> str:
    """`header` becomes the comment at the top."""
    import yaml

    def edges(band: Band) -> dict[str, int]:
        return {"low_hz": round(float(band.low_hz)), "high_hz": round(float(band.high_hz))}

    document = {
        str(species): edges(listed[0])
        if len(listed) == 1 and not listed[0].signal
        else {band.signal or f"type {index}": edges(band) for index, band in enumerate(listed, 1)}
        for species, listed in bands.items()
    }
    lines = (f"# {printable(line.removeprefix('#').strip())}" for line in header.splitlines())
    return "".join(line.rstrip() + "\n" for line in lines) + yaml.safe_dump(
        document, default_flow_style=None, allow_unicode=True, sort_keys=False, width=1000
    )


def match_bands(
    bands: Mapping[str, tuple[Band, ...]], species: Iterable[str]
) -> dict[str, tuple[Band, ...]]:
    """The bands of those `species` that are listed, under the names given here."""
    listed = {species_key(name): name for name in bands}
    wanted = {name: species_key(name) for name in species}
    unused = [listed[key] for key in sorted(listed.keys() - wanted.values())]
    for name, key in wanted.items():
        if key not in listed and (similar := near_match(name, unused)):
            logger.warning(
                "the bands file lists %r, not %r; if they are one species, spell them alike",
                *(similar, name),
            )
    absent = set(wanted.values()) - listed.keys()
    for name, signals in bands.items():
        if nested := [band.signal for band in signals if species_key(band.signal) in absent]:
            logger.warning(
                "the bands file has %s as a signal type of %r; start a species at the left margin",
                *(some(nested), name),
            )
    return {name: bands[listed[key]] for name, key in wanted.items() if key in listed}


def _species_bands(species: Entry, source: str) -> tuple[Band, ...]:
    entries = species.entries()
    if len(entries) > MAX_SIGNALS:
        raise DataError(f"{species.where}: more than the limit of {MAX_SIGNALS} signal types")
    if not any(entry.entries() for entry in entries):
        return (Band(*_edges(species), source=source),)
    return tuple(Band(*_edges(signal), signal.key, source) for signal in _distinct(entries))


def _edges(band: Entry) -> tuple[float, float]:
    found = {}
    for entry in _distinct(band.entries()):
        if column_key(entry.key) not in _EDGES:
            raise DataError(f"{entry.where}: unknown key {entry.key!r}; write a band as {_EXAMPLE}")
        text = re.sub(r"(?i) ?hz$", "", entry.text())
        found[column_key(entry.key)] = frequency(text, entry.where, entry.key)
    if len(found) < len(_EDGES):
        raise DataError(f"{band.where}: {band.key!r} needs both edges of a band, as in {_EXAMPLE}")
    low_hz, high_hz = (found[edge] for edge in _EDGES)
    described = f"{band.where}: the band of {band.key!r}, {low_hz:g} to {high_hz:g} Hz,"
    if low_hz < 0:
        raise DataError(f"{described} starts below 0; raise low_hz")
    if low_hz >= high_hz:
        raise DataError(f"{described} is reversed or empty; low_hz must be below high_hz")
    if high_hz < _LOWEST_TOP_HZ:
        raise DataError(f"{described} looks like kHz; give Hz")
    return low_hz, high_hz


def _distinct(entries: Iterable[Entry]) -> Iterator[Entry]:
    lines: dict[str, int] = {}
    for entry in entries:
        key = species_key(entry.key)
        if key in lines:
            raise DataError(
                f"{entry.where}: {entry.key!r} is already on line {lines[key]}; keep one of them"
            )
        lines[key] = entry.line
        yield entry
