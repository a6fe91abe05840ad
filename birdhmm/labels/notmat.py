"""evsonganaly's `.not.mat` files: onsets and offsets in milliseconds, and a letter for each."""

from pathlib import Path

from birdhmm.errors import DataError
from birdhmm.labels import numbers
from birdhmm.span import Span


def read_notmat(path: Path) -> list[Span]:
    from crowsetta.formats.seq import NotMat

    try:
        found = NotMat.from_file(path)
        rows = [
            (f"{onset:.9f}", f"{offset:.9f}", str(label))
            for onset, offset, label in zip(found.onsets, found.offsets, found.labels, strict=True)
        ]
    except Exception as error:  # The MATLAB reader fails in whichever way the bad byte leads it to.
        raise DataError(
            f"{path}: cannot read equally many onsets, offsets and labels from it; "
            "in MATLAB, save it again with -v7"
        ) from error
    return [
        Span(*numbers.times(start, end, f"{path}, syllable {index}"), label.strip())
        for index, (start, end, label) in enumerate(rows, 1)
    ]
