"""The formats of `annotate`, and saving them without replacing any file."""

import os
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from birdhmm.files import write_text
from birdhmm.labels import audacity, raven, textgrid
from birdhmm.span import Span
from birdhmm.tables import csv_lines

COLUMNS = ("file", "start_s", "end_s", "label")
TABLE_NAME = "annotations.csv"


@dataclass(frozen=True)
class Annotation:
    """One recording's syllables."""

    file: str  # As the user named it; empty for an array.
    spans: Sequence[Span]
    duration_s: float

    def rows(self) -> list[tuple[str, float, float, str]]:
        return [(self.file, span.start_s, span.end_s, span.label) for span in self.spans]


class Format(NamedTuple):
    text: Callable[[Annotation], str]
    suffix: str = ""  # Of the file per recording; with none, all share one table.
    header: str = ""


FORMATS = {
    "csv": Format(lambda found: csv_lines(found.rows()), header=csv_lines([COLUMNS])),
    "audacity": Format(lambda found: audacity.format_labels(found.spans), ".txt"),
    "raven": Format(lambda found: raven.format_table(found.spans), ".Table.1.selections.txt"),
    "textgrid": Format(
        lambda found: textgrid.format_textgrid(found.spans, found.duration_s), ".TextGrid"
    ),
}


def label_paths(files: Sequence[str], folder: Path, suffix: str) -> dict[str, Path]:
    """They mirror the recordings' folders. `a.wav` beside `a.flac` keeps its suffix in the name."""
    paths = [Path(os.path.abspath(file)) for file in files]  # noqa: PTH100 (links keep their names)
    levels = zip(*(path.parent.parts for path in paths), strict=False)
    depth = max([*(len(set(names)) == 1 for names in levels), False].index(False), 1)
    inside = [folder.joinpath(*path.parts[depth:]) for path in paths]
    stems = Counter((path.parent, path.stem.casefold()) for path in inside)
    return {
        file: path.parent
        / ((path.stem if stems[path.parent, path.stem.casefold()] == 1 else path.name) + suffix)
        for file, path in zip(files, inside, strict=True)
    }


def kept(path: Path) -> str:
    return f"{path} is there already, and was kept; move it, or choose another --output folder"


def save_new(path: Path, text: str) -> bool:
    """False if another file has the name. One with this very text counts as saved."""
    if not os.path.lexists(path):
        write_text(path, text)
        return True
    data = text.encode("utf-8", "surrogateescape")
    readable = path.is_file() and os.access(path, os.R_OK)
    return readable and path.stat().st_size == len(data) and path.read_bytes() == data
