"""Recognizing many recordings at once, in order."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from birdhmm.api.batch import usable
from birdhmm.api.sources import Source, is_array, recordings_at, thread_count
from birdhmm.audio import ArrayReader, AudioReader
from birdhmm.audio.reader import Reader
from birdhmm.errors import AudioError, SettingsError
from birdhmm.files import PathLike
from birdhmm.model.recognition import Recognition, recognize_all
from birdhmm.model.species_model import SpeciesModel
from birdhmm.parallel import ordered_map
from birdhmm.report.figures import check_plot_target
from birdhmm.report.recognition_plot import MOST_PLOTTED, plot_recognitions

if TYPE_CHECKING:
    import pandas as pd

_GROUP_FILES, _GROUP_BYTES = 32, 3_000_000

logger = logging.getLogger(__name__)


class Match(NamedTuple):
    """One row of the `recognize` table."""

    file: str
    rank: int
    species: str
    confidence: float
    accepted: bool
    score: float


class _Input(NamedTuple):
    name: str
    open: Callable[[int], Reader]  # At a given rate.


@dataclass(frozen=True)
class _Heard:
    input: _Input
    recognition: Recognition


class Recognitions:
    """Iterate for each recording's matches. `problems` fills with the recordings that fail."""

    def __init__(
        self,
        model: SpeciesModel,
        source: Source,
        *,
        rate: float | None = None,
        top: int,
        plot: PathLike | None,
        jobs: int | None,
        progress: bool = True,
    ) -> None:
        if top < 1:
            raise SettingsError(f"--top must be 1 or more, not {top}")
        if plot is not None:
            check_plot_target(plot)
        if is_array(source, rate) and rate is not None:
            self._inputs = [_Input("", partial(ArrayReader, source, rate))]
        else:
            self._inputs = [_Input(str(p), partial(AudioReader, p)) for p in recordings_at(source)]
        self._model, self._top, self._plot = model, top, plot
        self._threads = thread_count(jobs)
        self._progress = "Recognizing" if progress else None
        self.problems: list[str] = []

    def __iter__(self) -> Iterator[list[Match]]:
        groups = list(_groups(self._inputs))
        hear = partial(self._hear, threads=max(self._threads // len(groups), 1))
        attempts = chain.from_iterable(ordered_map(hear, groups, min(self._threads, len(groups))))
        results = usable(
            attempts, len(self._inputs), progress=self._progress, problems=self.problems
        )
        if self._plot is not None:
            first = list(islice(results, MOST_PLOTTED))
            self._draw(self._plot, first)
            yield from map(self._matches, first)
        yield from map(self._matches, results)

    def table(self) -> "pd.DataFrame":
        import pandas as pd

        table = pd.DataFrame([match for matches in self for match in matches])
        table.attrs["problems"] = tuple(self.problems)
        return table

    def _hear(
        self, group: list[_Input], *, threads: int
    ) -> list[tuple[_Heard, Iterable[str]] | AudioError]:
        outcomes = recognize_all(self._model, [input.open for input in group], threads=threads)
        return [
            found if isinstance(found, AudioError) else (_Heard(input, found), found.warnings)
            for input, found in zip(group, outcomes, strict=True)
        ]

    def _matches(self, heard: _Heard) -> list[Match]:
        return [
            Match(
                heard.input.name,
                rank,
                candidate.species,
                round(float(candidate.confidence), 4),
                bool(candidate.accepted),
                round(float(candidate.score), 4),
            )
            for rank, candidate in enumerate(heard.recognition.candidates[: self._top], 1)
        ]

    def _draw(self, path: PathLike, first: Sequence[_Heard]) -> None:
        if len(self._inputs) - len(self.problems) > len(first):
            logger.warning("%s shows only the first %d recordings", path, len(first))
        rate = self._model.settings.analysis.rate
        panels = [(h.input.name, h.input.open(rate), h.recognition) for h in first]
        plot_recognitions(path, panels, top=self._top)


def _groups(inputs: Iterable[_Input]) -> Iterator[list[_Input]]:
    """Runs of small files, each one thread's job. A large file is a job of its own."""
    group: list[_Input] = []
    total = 0
    for input in inputs:
        size = _GROUP_BYTES
        with suppress(OSError):  # Opening it will name the cause.
            size = Path(input.name).stat().st_size
        if group and (total + size > _GROUP_BYTES or len(group) == _GROUP_FILES):
            yield group
            group, total = [], 0
        group.append(input)
        total += size
    yield group
