"""The species' bands side by side, which shows who shares frequencies with whom."""

from collections.abc import Mapping

from birdhmm.band import Band
from birdhmm.files import PathLike
from birdhmm.report.figures import ACCENT, plot_text, plotting

_ROW_IN, _TALLEST_IN = 0.22, 200.0


def plot_bands(path: PathLike, bands: Mapping[str, Band]) -> None:
    names = sorted(bands, key=lambda name: bands[name].low_hz * bands[name].high_hz)
    lows_khz = [bands[name].low_hz / 1000 for name in names]
    widths_khz = [(bands[name].high_hz - bands[name].low_hz) / 1000 for name in names]
    with plotting(path, 8, min(1.1 + _ROW_IN * len(names), _TALLEST_IN)) as figure:
        axes = figure.subplots()
        axes.barh(range(len(names)), widths_khz, 0.6, lows_khz, color=ACCENT, zorder=2)
        axes.set_yticks(range(len(names)), [plot_text(name) for name in names])
        axes.set(xlabel="Frequency (kHz)", title="Measured bands", ylim=(-0.7, len(names) - 0.3))
        axes.use_sticky_edges = False
        axes.set_xlim(left=0)
        axes.grid(color="0.92")
