"""Writing Raven selection tables. `selections` reads them."""

import os
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path

from birdhmm.files import PathLike
from birdhmm.span import Span
from birdhmm.tables import tab_cell

_COLUMNS = (
    *("Selection", "View", "Channel", "Begin Time (s)", "End Time (s)"),
    *("Low Freq (Hz)", "High Freq (Hz)", "Annotation", "Confidence"),
)
_FILE_COLUMNS = ("Begin File", "Begin Path", "File Offset (s)")
_TOP_HZ = 24_000.0  # Raven draws a box for every span, even one with no band.


def format_table(spans: Iterable[Span]) -> str:
    """The table of one recording, to be saved as `<stem>.Table.1.selections.txt`."""
    rows = ([str(number), *_cells(span, 0.0)] for number, span in enumerate(spans, 1))
    return _lines([_COLUMNS, *rows])


def multi_file_table(recordings: Iterable[tuple[PathLike, float, Iterable[Span]]]) -> Iterator[str]:
    """The text, a recording at a time, of one table over recordings laid end to end.

    Each is (path, duration_s, spans). Include those with no spans: they still take up time.
    """
    yield _lines([_COLUMNS + _FILE_COLUMNS])
    before_s, numbers = 0.0, count(1)
    for path, duration_s, spans in recordings:
        place = [tab_cell(Path(path).name), tab_cell(os.path.abspath(path))]  # noqa: PTH100
        yield _lines(
            [str(next(numbers)), *_cells(span, before_s), *place, f"{span.start_s:.6f}"]
            for span in spans
        )
        before_s += duration_s


def _cells(span: Span, before_s: float) -> list[str]:
    return [
        "Spectrogram 1",
        str(span.channel or 1),
        f"{before_s + span.start_s:.6f}",
        f"{before_s + span.end_s:.6f}",
        f"{span.low_hz or 0.0:.1f}",
        f"{span.high_hz or _TOP_HZ:.1f}",
        tab_cell(span.label),
        "" if span.confidence is None else f"{span.confidence:.4f}",
    ]


def _lines(rows: Iterable[Iterable[str]]) -> str:
    return "".join("\t".join(row) + "\n" for row in rows)
