"""How `recognize` prints its matches. Each format gives its text a recording at a time."""

import json
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from birdhmm.tables import csv_lines, format_csv, printable
from birdhmm.text_table import aligned, percent

if TYPE_CHECKING:
    from birdhmm.api.recognition import Match

ByRecording = Iterable[list["Match"]]


def _table(recordings: ByRecording) -> Iterator[str]:
    for number, matches in enumerate(recordings):
        best = matches[0]
        verdict = printable(f"{best.file}: {best.species if best.accepted else 'unknown'}")
        rows = ((m.rank, m.species, percent(m.confidence), f"{m.score:z.2f}") for m in matches)
        table = aligned(("  Rank", "Species", "Confidence", "Score"), rows, left=(1,))
        yield ("\n" if number else "") + f"{verdict}\n{table}\n"


def _csv(recordings: ByRecording) -> Iterator[str]:
    for number, matches in enumerate(recordings):
        rows = ((*m[:4], "true" if m.accepted else "false", m.score) for m in matches)
        yield csv_lines(rows) if number else format_csv(matches[0]._fields, rows)


def _json(recordings: ByRecording) -> Iterator[str]:
    """One array, with an object for each row of the CSV."""
    for number, matches in enumerate(recordings):
        yield (",\n" if number else "[\n") + ",\n".join(json.dumps(m._asdict()) for m in matches)
    yield "\n]\n"


FORMATS = {"table": _table, "csv": _csv, "json": _json}
