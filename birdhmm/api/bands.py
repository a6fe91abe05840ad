"""Measuring each species' frequency band."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from birdhmm.api.plan import SYLLABLES, species_plan, usable_material
from birdhmm.api.sources import Paths
from birdhmm.band import Band
from birdhmm.corpus.measured_bands import check_bands_target, measured_text
from birdhmm.errors import SettingsError
from birdhmm.files import PathLike, write_text
from birdhmm.model import bands as estimation
from birdhmm.report.bands_plot import plot_bands
from birdhmm.report.figures import check_plot_target

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Measurement:
    bands: dict[str, Band]
    text: str  # As a bands file.
    problems: tuple[str, ...]


def estimate_bands(
    data: Paths = "data",
    *,
    preset: str = "birds",
    output: PathLike | None = None,
    plot: PathLike | None = None,
    label_column: str | None = None,
    jobs: int | None = None,
) -> "pd.DataFrame":
    """A table of low_hz and high_hz by species; `output` saves it as a bands file to edit.

    Inputs that cannot be used are logged as warnings and listed in `table.attrs["problems"]`.
    """
    import pandas as pd

    found = measure_bands(
        data, preset=preset, output=output, plot=plot, label_column=label_column, jobs=jobs
    )
    table = pd.DataFrame(
        [(name, round(band.low_hz), round(band.high_hz)) for name, band in found.bands.items()],
        columns=["species", "low_hz", "high_hz"],
    ).set_index("species")
    table.attrs["problems"] = found.problems
    return table


def measure_bands(
    data: Paths,
    *,
    preset: str,
    output: PathLike | None,
    plot: PathLike | None,
    label_column: str | None,
    jobs: int | None,
) -> Measurement:
    if preset == SYLLABLES:
        raise SettingsError("bands are measured per species; leave out --preset syllables")
    if output is not None:
        check_bands_target(output)
    if plot is not None:
        check_plot_target(plot)
    plan = species_plan(data, preset, {}, bands="auto", label_column=label_column, jobs=jobs)
    material = usable_material(plan)
    bands = dict(sorted(estimation.estimate_bands(material, plan.settings).items()))
    text = measured_text(bands, f"{estimation.METHOD}\nPreset: {preset}.")
    if output is not None:
        check_bands_target(output)  # It may have been edited meanwhile.
        write_text(output, text)
    if plot is not None:
        plot_bands(plot, bands)
    return Measurement(bands, text, (*plan.problems, *material.problems))
