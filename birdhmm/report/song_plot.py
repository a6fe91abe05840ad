"""The labelled spectrogram: rows of a few seconds each, wherever there is song."""

from collections.abc import Iterator, Sequence
from itertools import cycle
from typing import TYPE_CHECKING, Any, NamedTuple

from birdhmm.arrays import Floats
from birdhmm.files import PathLike
from birdhmm.report.figures import draw_spectrogram, plot_text, plotting
from birdhmm.span import Span

if TYPE_CHECKING:
    from matplotlib.axes import Axes

ROW_S, MOST_ROWS = 4.0, 8
_MARGIN_S = 0.1
_WINDOW_S = 0.008


class SongRow(NamedTuple):
    name: str
    start_s: float
    samples: Floats  # ROW_S from `start_s`, or as much as there is.
    spans: Sequence[Span]  # Of the whole recording.


def row_starts_s(spans: Sequence[Span]) -> Iterator[float]:
    """Each row begins just before the first syllable that the last one could not hold."""
    if not spans:
        yield 0.0
    end_s = -1.0
    for span in spans:
        if span.end_s > end_s:
            start_s = max(span.start_s - _MARGIN_S, 0)
            end_s = start_s + ROW_S
            yield start_s


def plot_song(
    path: PathLike, rows: Sequence[SongRow], *, labels: Sequence[str], rate: int, top_hz: float
) -> None:
    from matplotlib import colormaps

    shades = colormaps["tab20"]([*range(0, 20, 2), *range(1, 20, 2)])  # Strong ones first.
    colours = dict(zip(labels, cycle(shades), strict=False))
    with plotting(path, 13, 0.2 + 2.1 * len(rows)) as figure:
        for number, row in enumerate(rows):
            axes = figure.add_subplot(len(rows), 1, number + 1)
            draw_spectrogram(
                axes, row.samples, rate, top_hz=top_hz, start_s=row.start_s, window_s=_WINDOW_S
            )
            axes.set(xlim=(row.start_s, row.start_s + ROW_S), ylim=(0, top_hz / 1000))
            axes.ticklabel_format(axis="x", useOffset=False)
            if row is not rows[-1]:
                axes.set_xlabel("")
            if number == 0 or row.name != rows[number - 1].name:
                count = f"syllables: {len(row.spans):,}"
                title = f"{plot_text(row.name, 100)} ({count})" if row.name else count
                axes.set_title(title, pad=24)
            for span in row.spans:
                if row.start_s <= span.start_s and span.end_s <= row.start_s + ROW_S:
                    _draw_syllable(axes, span, colours[span.label])


def _draw_syllable(axes: "Axes", span: Span, colour: Any) -> None:
    axes.axvspan(span.start_s, span.end_s, color=colour, alpha=0.13, linewidth=0)
    axes.axvspan(span.start_s, span.end_s, 1.0, 1.05, color=colour, linewidth=0, clip_on=False)
    label = plot_text(span.label, 12)
    axes.text(
        (span.start_s + span.end_s) / 2,
        1.07,
        label,
        transform=axes.get_xaxis_transform(),
        ha="center",
        va="bottom",
        rotation=90 if len(label) > 2 else 0,
    )
