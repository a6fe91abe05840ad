"""Which column of a table of labels holds what."""

import re
from collections.abc import Iterable
from pathlib import Path

from birdhmm.errors import DataError
from birdhmm.labels.table import Table, column_key


def _timed(*names: str) -> tuple[str, ...]:
    units = ("s", "", "sec", "seconds")
    return tuple(name + time + unit for name in names for time in ("time", "") for unit in units)


START_MS = ("onsetms", "onsetsms", "startms", "starttimems")
END_MS = ("offsetms", "offsetsms", "endms", "endtimems")
START = (*_timed("begin", "start", "onset", "onsets"), *START_MS)
END = (*_timed("end", "stop", "offset", "offsets"), *END_MS)
LOW = ("lowfreqhz", "lowhz", "lowfreq", "lowfrequencyhz", "lowfrequency")
HIGH = ("highfreqhz", "highhz", "highfreq", "highfrequencyhz", "highfrequency")
FILE = (
    *("path", "beginpath", "beginfile", "filepath", "file", "filename"),
    *("audiofilename", "audiofile", "audiopath", "notatedpath"),
)
FILE_OFFSET = ("fileoffsets", "fileoffset")

# These name the same thing, so having several is not ambiguous: the first one wins.
_SPECIES = ("species", "scientificname", "commonname", "speciescode")
_LABEL = ("annotation", "label", "labels", "class", "syllable", "syllables")
_NEVER_LABELS = {
    *(*START, *END, *LOW, *HIGH, *FILE, *FILE_OFFSET),
    *("selection", "view", "channel", "confidence", "score", "duration", "index", "timestamp"),
    *("note", "notes", "comment", "comments", "remarks", "endfile", "endpath"),
    *("begindate", "begindatetime", "beginclocktime", "enddate", "endclocktime", "beginhour"),
}
_MEASUREMENT = re.compile(r".*\(.*\)")  # Raven's own columns end in their unit.


def label_column(table: Table, chosen: str | None) -> str | None:
    """None where the table labels nothing."""
    if not table.rows:
        return None
    if chosen is not None:
        if key := table.column(column_key(chosen)):
            return key
        raise choice_error(table.path, f"has no column {chosen!r}", table.headings.values())
    filled = [key for key in table.headings if any(row.cells.get(key) for row in table.rows)]
    candidates = [key for key in _SPECIES if key in filled][:1]
    candidates += [key for key in _LABEL if key in filled]
    # Raven adds an empty Annotation column unasked; another empty one was meant for the labels.
    if not candidates and not table.column(*_SPECIES, *_LABEL[1:]):
        candidates = [
            key
            for key in filled
            if key not in _NEVER_LABELS and not _MEASUREMENT.fullmatch(table.headings[key])
        ]
    if len({tuple(row.cells.get(key) for row in table.rows) for key in candidates}) > 1:
        headings = [table.headings[key] for key in candidates]
        raise choice_error(table.path, "could have its labels in several columns", headings)
    return table.column(*candidates)


def is_label_heading(heading: str) -> bool:
    return column_key(heading) in (*_SPECIES, *_LABEL)


def choice_error(path: Path, cause: str, choices: Iterable[str]) -> DataError:
    listed = ", ".join(map(repr, choices))
    return DataError(f"{path} {cause}; pick one of {listed} with --label-column")
