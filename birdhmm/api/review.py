"""Reviewing a survey."""

from pathlib import Path

from birdhmm.files import PathLike
from birdhmm.report.review import write_review


def review(folder: PathLike, *, per_species: int | None = None) -> Path:
    """Write `review.html` in the output folder of `detect`, and return its path.

    The page samples `per_species` detections of each species: by default 30, or fewer for many.
    """
    return write_review(folder, per_species=per_species)
