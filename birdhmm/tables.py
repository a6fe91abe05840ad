"""Writing users' text so that it stays text in a spreadsheet or a terminal."""

import re
from collections.abc import Iterable
from itertools import chain

# Apostrophes count as padding, so that text which already has one survives the round trip.
_FORMULA = re.compile(r"""['"\s]*[=+\-@\t\r]""")
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')
# Control codes, line separators, marks that reorder text, and bytes that were not valid text.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def text_cell(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return "'" + text if _FORMULA.match(text) else text


def cell_text(cell: str) -> str:
    """Undo `text_cell`."""
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


def format_csv(header: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    """Only `str` cells are guarded, so pass negative numbers as numbers. None is an empty cell."""
    return csv_lines(chain([header], rows))


def csv_lines(rows: Iterable[Iterable[object]]) -> str:
    """More rows for a table that `format_csv` began."""
    return "".join(",".join(map(_csv_cell, row)) + "\n" for row in rows)


def tab_cell(text: str) -> str:
    """`text_cell` for Raven's and Audacity's files, where no cell can hold a tab or a line end."""
    cell = text_cell(re.sub(r"[\t\r\n\0]", " ", text))
    # To a spreadsheet, a leading quote would swallow the rows that follow.
    return quoted(cell) if cell.startswith('"') else cell


def quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def printable(text: str) -> str:
    """Spell out the characters that a terminal would act on."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def _csv_cell(value: object) -> str:
    if not isinstance(value, str):
        return "" if value is None else str(value)
    # Semicolons and tabs too: some spreadsheets split there, and could find a formula after one.
    return quoted(text_cell(value)) if _NEEDS_QUOTES.search(value) else text_cell(value)
