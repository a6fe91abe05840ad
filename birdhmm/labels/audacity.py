"""Audacity labels: start, end and text with no header, and perhaps a line of frequencies."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from birdhmm.errors import DataError
from birdhmm.labels import numbers
from birdhmm.labels.table import checked_text, split_rows
from birdhmm.span import Span
from birdhmm.tables import cell_text, tab_cell

_TIME = r'"?-?[\d.,]{1,40}(?:[eE][+-]?\d+)?"?'
_FIRST_LINE = re.compile(rf"{_TIME} *([\t;]) *{_TIME}|{_TIME}(?<!,)( ) *{_TIME}|{_TIME} *(,) *\d")


def parse_labels(path: Path, text: str) -> list[Span] | None:
    """None if the text does not start with two times. Spaces, `;` or `,` may stand for tabs."""
    if not text.strip():
        return []
    first = _FIRST_LINE.match(text.lstrip())
    if not first:
        return None
    delimiter = first[1] or first[2] or first[3]
    spans: list[Span] = []
    for where, cells in split_rows(path, text, "\t" if delimiter == " " else delimiter):
        if delimiter == " " or not any(cells[1:]):
            cells = " ".join(cells).split(maxsplit=2)
        start, end, label, *rest = [*cells, "", ""]
        if any(rest):
            raise DataError(f"{where}: expected start, end and label only; or add a header line")
        if start == "\\" and spans:
            low_hz, high_hz = numbers.frequencies(end, label, where)
            spans[-1] = replace(spans[-1], low_hz=low_hz, high_hz=high_hz)
        else:
            start_s, end_s = numbers.times(start, end, where)
            spans.append(Span(start_s, end_s, checked_text(cell_text(label), where)))
    return spans


def format_labels(spans: Iterable[Span]) -> str:
    lines = []
    for span in spans:
        lines.append(f"{span.start_s:.6f}\t{span.end_s:.6f}\t{tab_cell(span.label)}\n")
        if span.low_hz is not None or span.high_hz is not None:
            low_hz, high_hz = (-1.0 if hz is None else hz for hz in (span.low_hz, span.high_hz))
            lines.append(f"\\\t{low_hz:.6f}\t{high_hz:.6f}\n")
    return "".join(lines)
