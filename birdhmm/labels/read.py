"""Reading a label file of any format."""

from pathlib import Path

from birdhmm.errors import DataError
from birdhmm.files import PathLike
from birdhmm.labels import audacity, notmat, selections, textgrid
from birdhmm.labels.table import WrongKindError, parse_table, read_text
from birdhmm.span import Span

LABEL_SUFFIXES = (".txt", ".csv", ".tsv", ".textgrid", ".not.mat")


def read_labels_by_recording(path: PathLike, *, column: str | None = None) -> dict[str, list[Span]]:
    """Spans by the recording's path as the file writes it, or by "" where it names none.

    Each is timed from the start of its own recording, and an unnamed one has the label "".
    `column` is the table's column, or the TextGrid's tier, that holds the labels.
    """
    path = Path(path)
    if not path.is_file():
        raise DataError(f"{path}: no such file")
    if path.suffix.lower() == ".textgrid":
        return {"": textgrid.read_textgrid(path, column)}
    if path.suffix.lower() == ".mat":
        return {"": notmat.read_notmat(path)}
    text = read_text(path)
    if table := parse_table(path, text, selections.is_header):
        return selections.read_selections(table, column)
    spans = audacity.parse_labels(path, text)
    if spans is None:
        raise WrongKindError(
            f"{path}: not a label file; expected lines of start, end and label, "
            "or a header with Begin Time (s) and End Time (s), or onset and offset"
        )
    return {"": spans}
