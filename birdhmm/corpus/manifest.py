"""Manifests: a table with a row per recording, or per reviewed span of one."""

import difflib
import logging
import os
from pathlib import Path

from birdhmm.corpus.recording import Corpus, Recording
from birdhmm.errors import DataError
from birdhmm.labels import columns, numbers
from birdhmm.labels.selections import row_span
from birdhmm.labels.table import Row, Table, column_key, parse_table, read_text
from birdhmm.text_table import some

_LABEL = ("label", "species", "scientificname", "class")
_OPTIONAL = ("group", "fold", "start_s", "end_s", "low_hz", "high_hz", "verdict")

logger = logging.getLogger(__name__)


def read_manifest(path: Path, label_column: str | None) -> Corpus:
    table = parse_table(path, read_text(path), _is_header)
    if table is None:
        raise DataError(f"{path}: found no header line; a manifest needs columns path and label")
    label = table.column(column_key(label_column or "label"), *_LABEL)
    if label is None:
        raise columns.choice_error(path, "has no column 'label'", table.headings.values())
    if label_column and label != column_key(label_column):
        logger.warning("%s: no column %r, so using %r", path, label_column, table.headings[label])
    _point_out_slips(table)
    file = table.column(*columns.FILE)
    recordings, problems, unreviewed = [], [], []
    for row in table.rows:
        if not (row.text(file) and row.text(label)):
            problems.append(f"{row.where}: skipped; it needs both a path and a label")
        elif _is_timed(table, row) and table.column("verdict") and not row.text("verdict"):
            unreviewed.append(row.where)
        else:
            recordings.append(_recording(table, row, row.text(file), row.text(label)))
    if unreviewed:
        logger.warning("skipped marks with no verdict: %s", some(unreviewed))
    return Corpus(tuple(recordings), tuple(problems))


def is_manifest(path: Path) -> bool:
    """Whether it gives whole recordings a label each."""

    def is_header(keys: set[str]) -> bool:
        return _is_header(keys) and not keys.isdisjoint(_LABEL) and keys.isdisjoint(columns.START)

    try:
        return parse_table(path, read_text(path), is_header) is not None
    except DataError:
        return False


def listed_path(text: str, table: Path) -> Path:
    """A path as written in `table`, perhaps on another system."""
    literal = table.parent / text
    if "\\" not in text and not text.startswith("~/"):
        return literal
    portable = table.parent / os.path.expanduser(text.replace("\\", "/"))  # noqa: PTH111
    return literal if os.path.exists(literal) else portable  # noqa: PTH110


def _is_header(keys: set[str]) -> bool:
    return len(keys - {""}) > 1 and not keys.isdisjoint(columns.FILE)


def _is_timed(table: Table, row: Row) -> bool:
    times = (row.text(table.column(*keys)) for keys in (columns.START, columns.END))
    return not all(map(numbers.is_missing, times))


def _recording(table: Table, row: Row, file: str, label: str) -> Recording:
    path = listed_path(file, table.path)
    group = row.text(table.column("group"))
    fold = _fold(row.text(table.column("fold")))
    verdict = row.text(table.column("verdict")).casefold() or "right"
    if verdict not in ("right", "wrong"):
        raise DataError(f"{row.where}: the verdict is {verdict!r}; write right or wrong")
    if verdict == "right" and not _is_timed(table, row):
        return Recording(path, label, group=group, fold=fold)
    marks = (row_span(table, row, label),)
    spans, counter_examples = (marks, ()) if verdict == "right" else ((), marks)
    return Recording(
        path, None, spans, counter_examples, group=group, fold=fold, label_file=table.path
    )


def _fold(text: str) -> str | None:
    """A column with blanks in it often comes back from other programs as 1.0, 2.0, NA."""
    if numbers.is_missing(text):
        return None
    number = numbers.as_number(text)
    return text.casefold() if number is None else f"{number:.15g}"


def _point_out_slips(table: Table) -> None:
    absent = {column_key(name): name for name in _OPTIONAL if not table.column(column_key(name))}
    known = {"folder", *map(column_key, _OPTIONAL), *columns.START, *columns.END}
    for key in sorted(table.headings.keys() - known):
        for meant in difflib.get_close_matches(key, absent, n=1, cutoff=0.75):
            logger.warning(
                "%s: ignoring column %r; did you mean %r?",
                *(table.path, table.headings[key], absent[meant]),
            )
