"""The result formats. Each gives its text in pieces, a recording at a time."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from birdhmm.detections import COLUMNS
from birdhmm.labels import audacity, raven
from birdhmm.survey.outcome import Outcome, Result, common_folder
from birdhmm.tables import csv_lines, format_csv


@dataclass(frozen=True)
class Format:
    """`text` takes all the recordings first, as their results may be still to come."""

    text: Callable[[Sequence[Outcome], Iterable[Result]], Iterator[str]]
    target: str  # In the output folder: a file, or a folder with a file per recording.
    suffix: str = ""  # Of the files per recording.


def recordings_table(outcomes: Iterable[Outcome]) -> str:
    """Tells "no birds" (done, 0 detections) from "could not be read", and gives the effort."""
    header = ("file", "status", "detections", "duration_s", "start", "cause", "warnings")
    rows = (
        (
            outcome.file,
            outcome.status,
            outcome.detections,
            outcome.duration_s and round(outcome.duration_s, 3),
            outcome.start and outcome.start.isoformat(),
            outcome.cause,
            "; ".join(outcome.warnings),
        )
        for outcome in outcomes
    )
    return format_csv(header, rows)


def settings_text(identity: object) -> str:
    return json.dumps(identity, indent=2, ensure_ascii=False) + "\n"


def _csv(_: Sequence[Outcome], results: Iterable[Result]) -> Iterator[str]:
    return _table(COLUMNS, (result.rows() for result in results))


def _birdnet(_: Sequence[Outcome], results: Iterable[Result]) -> Iterator[str]:
    header = ("Start (s)", "End (s)", "Scientific name", "Common name", "Confidence", "File")
    # A model knows each species by one name.
    rows = (
        [(r.start_s, r.end_s, r.species, r.species, r.confidence, r.file) for r in result.rows()]
        for result in results
    )
    return _table(header, rows)


def _kaleidoscope(outcomes: Sequence[Outcome], results: Iterable[Result]) -> Iterator[str]:
    header = ("INDIR", "FOLDER", "IN FILE", "OFFSET", "DURATION", "TOP1MATCH", "MANUAL ID")
    root = common_folder(outcomes)

    def rows(result: Result) -> Iterator[tuple[object, ...]]:
        *folders, name = result.outcome.path.parts[len(root) :]
        place = [str(Path(*parts)) if parts else "" for parts in (root, folders)]
        for row in result.rows():
            duration_s = round(row.end_s - row.start_s, 3)
            yield *place, name, row.start_s, duration_s, row.species, "", row.confidence

    return _table((*header, "CONFIDENCE"), map(rows, results))


def _raven(_: Sequence[Outcome], results: Iterable[Result]) -> Iterator[str]:
    return raven.multi_file_table(
        (outcome.path, outcome.duration_s or 0.0, spans) for outcome, spans in results
    )


def _audacity(_: Sequence[Outcome], results: Iterable[Result]) -> Iterator[str]:
    return (audacity.format_labels(result.spans) for result in results)


def _table(header: Sequence[str], parts: Iterable[Iterable[Iterable[object]]]) -> Iterator[str]:
    return map(csv_lines, chain([[header]], parts))


FORMATS = {
    "csv": Format(_csv, "detections.csv"),
    "raven": Format(_raven, "raven", ".Table.1.selections.txt"),
    "audacity": Format(_audacity, "audacity", ".txt"),
    "birdnet": Format(_birdnet, "birdnet.csv"),
    "kaleidoscope": Format(_kaleidoscope, "kaleidoscope.csv"),
}
