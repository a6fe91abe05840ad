"""What all plots share: their look, safe text, spectrograms, and a careful way to disk."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from birdhmm.arrays import Floats
from birdhmm.errors import OutputError
from birdhmm.files import PathLike, atomic_writer, check_writable
from birdhmm.report.media import spectrogram_darkness
from birdhmm.tables import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

ACCENT, MUTED = "#17695a", "#a9b1ad"

_OUR_MARK = "drawn by birdhmm"
_MARK_REACH_BYTES = 1 << 18  # A PDF has the mark near its end, the others near their start.
_METADATA: dict[str, dict[str, str | None]] = {
    ".png": {"Software": _OUR_MARK},
    ".svg": {"Creator": _OUR_MARK, "Date": None},
    ".pdf": {"Creator": _OUR_MARK, "CreationDate": None},
}
# For the scripts that matplotlib's own font lacks, as Linux, macOS and Windows supply them.
_FURTHER_FONTS = (
    *("Noto Sans CJK JP", "Noto Sans Devanagari", "Noto Sans Thai", "Arial Unicode MS"),
    *("Microsoft YaHei", "Malgun Gothic", "Nirmala UI", "Leelawadee UI"),
)
_STYLE: dict[Any, object] = {
    "text.parse_math": False,
    "svg.fonttype": "none",
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "savefig.dpi": 130,
}

logger = logging.getLogger(__name__)


def check_plot_target(path: PathLike) -> None:
    """Refuse to replace anything but one of our own plots. Call it before long work, too."""
    file = Path(path)
    if file.suffix.lower() not in _METADATA:
        raise OutputError(f"cannot draw a plot as {path}; end its name in {' or '.join(_METADATA)}")
    check_writable(path)
    if file.exists() and (size := file.stat().st_size):
        with file.open("rb") as stream:
            head = stream.read(_MARK_REACH_BYTES)
            stream.seek(max(size - _MARK_REACH_BYTES, 0))
            if _OUR_MARK.encode() not in head + stream.read():
                raise OutputError(f"{path} was not drawn by birdhmm; name another file")


@contextmanager
def plotting(path: PathLike, width_in: float, height_in: float) -> Iterator["Figure"]:
    """An empty figure, which is saved when the block ends."""
    check_plot_target(path)
    from matplotlib import font_manager, style
    from matplotlib.figure import Figure

    suffix = Path(path).suffix.lower()
    installed = font_manager.get_font_names()
    fonts = ["DejaVu Sans", *(font for font in _FURTHER_FONTS if font in installed), "sans-serif"]
    with style.context(["default", _STYLE | {"font.family": fonts}]):
        figure = Figure(figsize=(width_in, height_in), layout="constrained")
        yield figure
        with warnings.catch_warnings(record=True) as caught, atomic_writer(path) as file:
            warnings.simplefilter("always")
            figure.savefig(file, format=suffix[1:], metadata=_METADATA[suffix])
    if suffix != ".svg" and any("missing from" in str(warning.message) for warning in caught):
        logger.warning("%s: no font here has all its letters; an .svg keeps them as text", path)


def plot_text(text: str, longest: int = 40) -> str:
    """A user's text, cut in the middle if it would crowd out the plot."""
    text = printable(text)
    return text if len(text) <= longest else f"{text[: longest // 3]}…{text[-longest * 2 // 3 :]}"


def draw_spectrogram(
    axes: "Axes",
    samples: Floats,
    rate: int,
    *,
    top_hz: float,
    start_s: float = 0.0,
    window_s: float = 0.016,
) -> None:
    """Dark on white, in seconds and kHz."""
    axes.imshow(
        spectrogram_darkness(samples, rate, top_hz=top_hz, window_s=window_s, columns=1400),
        cmap="gray_r",
        vmin=0,
        vmax=1,
        origin="lower",
        aspect="auto",
        extent=(start_s, start_s + max(len(samples), 1) / rate, 0, top_hz / 1000),
    )
    axes.set(xlabel="Time (s)", ylabel="Frequency (kHz)")
