"""Each recording's spectrogram with the winning band, beside the best candidates."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from birdhmm.audio.reader import Reader
from birdhmm.files import PathLike
from birdhmm.model.recognition import Candidate, Recognition
from birdhmm.report.figures import ACCENT, MUTED, draw_spectrogram, plot_text, plotting

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_PLOTTED = 8
_MOST_CANDIDATES = 6
_LONGEST_S = 60


def plot_recognitions(
    path: PathLike, panels: Sequence[tuple[str, Reader, Recognition]], *, top: int
) -> None:
    with plotting(path, 11, 2.9 * len(panels)) as figure:
        rows = figure.subplots(len(panels), 2, width_ratios=(5, 2), squeeze=False)
        for (left, right), (name, reader, recognition) in zip(rows, panels, strict=True):
            _draw_sound(left, name, reader, recognition)
            _draw_candidates(right, recognition.candidates[: min(top, _MOST_CANDIDATES)])


def _draw_sound(axes: "Axes", name: str, reader: Reader, recognition: Recognition) -> None:
    best = recognition.candidates[0]
    blocks = [np.zeros(0, np.float32)]
    for block in reader.blocks():
        blocks.append(block.astype(np.float32))
        if reader.duration_s > _LONGEST_S:
            name += f" (first {_LONGEST_S} s)"
            break
    samples = np.concatenate(blocks)[: _LONGEST_S * reader.rate]
    draw_spectrogram(axes, samples, reader.rate, top_hz=reader.rate / 2)
    colour = ACCENT if best.accepted else "0.45"
    edges_khz = best.band.low_hz / 1000, best.band.high_hz / 1000
    axes.axhspan(*edges_khz, color=colour, alpha=0.09, linewidth=0)
    for edge_khz in edges_khz:
        axes.axhline(edge_khz, color=colour, linewidth=1, linestyle="--")
    label = plot_text(f"{best.species} {best.band.signal}".strip())
    axes.legend(
        axes.lines[:1],
        [f"band of {label}: {edges_khz[0]:.1f} to {edges_khz[1]:.1f} kHz"],
        loc="upper right",
    )
    axes.set_title(plot_text(name, 70))


def _draw_candidates(axes: "Axes", candidates: Sequence[Candidate]) -> None:
    best = candidates[0]
    for place, candidate in enumerate(candidates):
        colour = ACCENT if candidate.accepted else MUTED
        axes.barh(place, 100, 0.3, color="0.94")
        axes.barh(place, 100 * candidate.confidence, 0.3, color=colour)
        figures = f"{candidate.confidence:.0%}, score {candidate.score:z.2f}"
        axes.text(0, place - 0.22, plot_text(candidate.species, 27))
        axes.text(100, place - 0.22, figures, horizontalalignment="right", color="0.35")
    axes.set(xlim=(0, 100), ylim=(max(len(candidates), 4) - 0.5, -0.75), yticks=[])
    axes.set_xlabel("Confidence (%)")
    axes.set_title(plot_text(best.species) if best.accepted else "unknown", fontweight="bold")
    axes.spines["left"].set_visible(False)
