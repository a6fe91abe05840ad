"""A model and its training audio, in words and tables."""

import textwrap
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import TYPE_CHECKING

from birdhmm.model.archive import digest
from birdhmm.model.material import Amount
from birdhmm.model.species_model import SpeciesModel
from birdhmm.tables import printable
from birdhmm.text_table import aligned, counted

if TYPE_CHECKING:
    from birdhmm.model.syllables import SyllableModel


def describe(model: "SpeciesModel | SyllableModel") -> str:
    if isinstance(model, SpeciesModel):
        title = f"A model of {len(model.species)} species, for `recognize` and `detect`"
        facts = [("Confidence", _confidence(model))]
        table = _species_table(model)
    else:
        title = f"A model of {counted(len(model.labels), 'syllable type')}, for `annotate`"
        band = model.band
        facts = [("Band", f"{band.low_hz:.0f} to {band.high_hz:.0f} Hz, {band.source}")]
        table = syllables_table(model)
    facts.append(("Identity", digest(*model.to_contents())[:16]))
    settings = textwrap.wrap(printable(", ".join(_settings(asdict(model.settings)))), 84)
    facts += [("" if number else "Settings", line) for number, line in enumerate(settings)]
    return "\n\n".join([title, table, aligned((), facts, left=(0, 1))])


def amounts_table(amounts: Mapping[str, Amount]) -> str:
    rows = ((name, *_amount(amounts[name])) for name in sorted(amounts))
    return aligned(("Species", "Clips", "Seconds"), rows)


def syllables_table(model: "SyllableModel") -> str:
    rows = ((label, f"{count:,}", f"{s:,.1f}") for label, (count, s) in model.amounts.items())
    return aligned(("Syllable", "Examples", "Seconds"), rows)


def _species_table(model: SpeciesModel) -> str:
    rows = []
    for name in (*model.species, *sorted(model.amounts.keys() - set(model.species))):
        bands = [
            (f"{band.low_hz:.0f}", f"{band.high_hz:.0f}", band.signal, band.source)
            for band in model.bands.get(name, ())
        ] or [("", "", "", "")]
        rows.append((name, *_amount(model.amounts[name]), *bands[0]))
        rows += [("", "", "", *band) for band in bands[1:]]
    signal = "Signal" if any(row[5] for row in rows) else ""
    header = ("Species", "Clips", "Seconds", "Low Hz", "High Hz", signal, "Band from")
    return aligned(header, rows, left=(0, 5, 6))


def _amount(amount: Amount) -> tuple[str, str]:
    return f"{amount.recordings:,}", f"{amount.seconds:,.1f}"


def _confidence(model: SpeciesModel) -> str:
    basis = "calibrated" if model.calibrated else "cautious (too few recordings to calibrate it)"
    return f"{basis}; a match is accepted from {model.accept_at:.2f}"


def _settings(values: Mapping[str, object]) -> Iterator[str]:
    for name, value in values.items():
        yield from _settings(value) if isinstance(value, Mapping) else [f"{name}={value}"]
