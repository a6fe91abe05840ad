"""Reading a table as people type it and spreadsheets save it. Every cell stays text."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from birdhmm.errors import DataError
from birdhmm.tables import cell_text

MAX_TABLE_BYTES = 32 << 20
MAX_ROWS = 500_000
_HEADER_WITHIN_LINES = 30
_LONGEST_HEADER = 10_000
_FILLED_LINE = re.compile(r"[^\s,;].*")  # A spreadsheet may save a million empty rows.
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')


class WrongKindError(DataError):
    """The file is not a broken table of the wanted kind, but something else altogether."""


@dataclass(frozen=True)
class Row:
    where: str  # "marks.csv, line 7"
    cells: dict[str, str]  # By column key.

    def text(self, column: str | None) -> str:
        """Empty where the row is short, or the table has no such column."""
        return checked_text(cell_text(self.cells.get(column or "", "")), self.where)


@dataclass(frozen=True)
class Table:
    path: Path
    headings: dict[str, str]  # Column key -> heading as typed.
    repeated: frozenset[str]
    rows: tuple[Row, ...]

    def column(self, *keys: str) -> str | None:
        """The first of `keys` that the table has."""
        key = next((key for key in keys if key in self.headings), None)
        if key in self.repeated:
            raise DataError(f"{self.path}: two columns are headed {key!r}; rename one")
        return key


def column_key(heading: str) -> str:
    """`Begin Time (s)`, `begin_time_s` and `BeginTime[s]` are one column."""
    return re.sub(r"[\W_]+", "", heading).casefold()


def read_text(path: Path, max_bytes: int = MAX_TABLE_BYTES) -> str:
    """Bytes that are not UTF-8 matter only in the parts that are used: see `checked_text`."""
    try:
        with path.open("rb") as file:
            content = file.read(max_bytes + 1)
    except OSError as error:
        raise DataError(f"{path}: {error.strerror}") from error
    if b"\0" in content:
        raise DataError(f"{path}: not UTF-8 text; save it as UTF-8 (in Excel, CSV UTF-8)")
    if len(content) > max_bytes:
        raise DataError(f"{path}: larger than the limit of {max_bytes / 2**20:g} MB; split it")
    text = re.sub(r"\r\n?", "\n", content.decode("utf-8-sig", "replace"))
    if any(islice(_FILLED_LINE.finditer(text), MAX_ROWS, None)):
        raise DataError(f"{path}: longer than the limit of {MAX_ROWS:,} rows; split it")
    return text


def checked_text(text: str, where: str) -> str:
    if "\ufffd" in text:
        raise DataError(f"{where}: {text!r} is not UTF-8; save the file as UTF-8")
    return text


def parse_table(path: Path, text: str, is_header: Callable[[set[str]], bool]) -> Table | None:
    """The table under the first line whose column keys satisfy `is_header`, if there is one."""
    for skipped, line in enumerate(text.split("\n", _HEADER_WITHIN_LINES)[:_HEADER_WITHIN_LINES]):
        for delimiter in "\t,;|":
            with suppress(StopIteration, WrongKindError):
                _, headings = next(split_rows(path, line[:_LONGEST_HEADER], delimiter))
                if is_header(set(map(column_key, headings))):
                    break
        else:
            continue
        return _table(path, headings, split_rows(path, text, delimiter, skip_lines=skipped + 1))
    return None


def split_rows(
    path: Path, text: str, delimiter: str, *, skip_lines: int = 0
) -> Iterator[tuple[str, list[str]]]:
    """Each row that is not blank: where it is, and its cells."""
    lines = islice(io.StringIO(text), skip_lines, None)
    # Raven and Audacity never quote, so between tabs a lone quote is just a character.
    tabs = delimiter == "\t"
    reader = csv.reader(
        (line.rstrip(" \n") + "\n" for line in lines),
        delimiter=delimiter,
        quoting=csv.QUOTE_NONE if tabs else csv.QUOTE_MINIMAL,
        skipinitialspace=True,
        strict=True,
    )
    while True:
        where = f"{path}, line {skip_lines + reader.line_num + 1}"
        try:
            cells = [cell.strip() for cell in next(reader)]
        except StopIteration:
            return
        except csv.Error as error:
            kind = DataError if skip_lines else WrongKindError
            raise kind(f"{where}: a quote is misplaced or never closed ({error})") from error
        if any(cells):
            yield where, [_unquoted(cell) for cell in cells] if tabs else cells


def _unquoted(cell: str) -> str:
    match = _QUOTED.fullmatch(cell)
    return match[1].replace('""', '"').strip() if match else cell


def _table(path: Path, headings: list[str], lines: Iterable[tuple[str, list[str]]]) -> Table:
    keys = [column_key(heading) for heading in headings]
    rows = []
    for where, cells in lines:
        if any(cells[len(keys) :]):
            raise DataError(
                f"{where}: more cells than headings; quote cells with commas, and remove stray tabs"
            )
        if [column_key(cell) for cell in cells[:2]] != keys[:2]:  # Joined tables repeat the header.
            named = {key: cell for key, cell in zip(keys, cells, strict=False) if key and cell}
            rows.append(Row(where, named))
    return Table(
        path,
        {key: heading for key, heading in zip(keys, headings, strict=True) if key},
        frozenset(key for key in keys if keys.count(key) > 1),
        tuple(rows),
    )
