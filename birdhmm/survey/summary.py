"""What a survey run returns."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from birdhmm.detections import detection_table
from birdhmm.survey.outcome import Outcome, Result, audio_hours
from birdhmm.tables import printable
from birdhmm.text_table import counted

if TYPE_CHECKING:
    import pandas as pd

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Survey:
    """The recordings of one run. `done`, `already_done` and `failed` add up to all of them."""

    outcomes: tuple[Outcome, ...] = field(repr=False)  # In input order.
    already_done: int
    folder: Path | None
    from_other_runs: int  # Further recordings that the folder's files cover.
    _results: Callable[[], Iterable[Result]] = field(repr=False)

    @property
    def done(self) -> int:
        return len(self.outcomes) - self.already_done - len(self.failed)

    @property
    def failed(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.status == "failed"]

    @property
    def no_birds(self) -> list[Outcome]:
        """Read to the end, with nothing found."""
        return [outcome for outcome in self.outcomes if outcome.detections == 0]

    @property
    def detections(self) -> int:
        return sum(outcome.detections or 0 for outcome in self.outcomes)

    @property
    def audio_hours(self) -> float:
        return audio_hours(self.outcomes)

    @cached_property
    def table(self) -> "pd.DataFrame":
        """A row per detection. Only now are they all read into memory."""
        for outcome in self.failed:
            logger.warning("%s is not in the table: %s", outcome.file, outcome.cause)
        return detection_table(row for result in self._results() for row in result.rows())

    def __str__(self) -> str:
        """The closing summary, fit for a terminal."""
        lines = [
            f"{counted(len(self.outcomes), 'recording')}: {self.done:,} done, "
            f"{self.already_done:,} already done, {len(self.failed):,} failed",
            *(f"  failed: {outcome.file}: {outcome.cause}" for outcome in self.failed),
            f"{counted(self.detections, 'detection')} in {duration_text(self.audio_hours)} of "
            f"audio; {counted(len(self.no_birds), 'recording')} with no birds",
        ]
        if self.folder:
            others = f", with {counted(self.from_other_runs, 'recording')} from earlier runs"
            lines.append(f"Results are in {self.folder}{others if self.from_other_runs else ''}")
        return "\n".join(map(printable, lines))


def duration_text(hours: float) -> str:
    if hours >= 1:
        return f"{hours:,.1f} h"
    return f"{hours * 60:.1f} min" if hours * 60 >= 1 else f"{hours * 3600:.1f} s"
