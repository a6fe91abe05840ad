"""Annotating many recordings at once, in order."""

import logging
import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from birdhmm.api.annotation_files import (
    COLUMNS,
    FORMATS,
    TABLE_NAME,
    Annotation,
    kept,
    label_paths,
    save_new,
)
from birdhmm.api.batch import usable
from birdhmm.api.sources import Source, is_array, path_list, recordings_at, thread_count
from birdhmm.arrays import Floats
from birdhmm.audio import ArrayReader, AudioReader, read_excerpt
from birdhmm.errors import AudioError, OutputError, SettingsError
from birdhmm.files import PathLike, check_writable
from birdhmm.model.syllables import SyllableModel
from birdhmm.parallel import ordered_map
from birdhmm.report.figures import check_plot_target
from birdhmm.report.song_plot import MOST_ROWS, ROW_S, SongRow, plot_song, row_starts_s

if TYPE_CHECKING:
    import pandas as pd

logger = logging.getLogger(__name__)


def annotate(
    model: SyllableModel,
    source: Source,
    *,
    rate: float | None = None,
    output: PathLike | None = None,
    format: str = "csv",
    plot: PathLike | None = None,
    jobs: int | None = None,
) -> "pd.DataFrame":
    """See `Model.annotate`."""
    import pandas as pd

    run = Annotations(model, source, rate=rate, output=output, format=format, plot=plot, jobs=jobs)
    if output is None and run.format.suffix:
        raise SettingsError("format is for saved labels; name their folder with output")
    table = pd.DataFrame([row for found in run for row in found.rows()], columns=COLUMNS)
    table = table.astype(dict(zip(COLUMNS, (str, float, float, str), strict=True)))
    table.attrs["problems"] = tuple(run.problems)
    return table


class Annotations:
    """Iterate to annotate, save and draw. `problems` fills with what could not be done."""

    def __init__(
        self,
        model: SyllableModel,
        source: Source,
        *,
        rate: float | None = None,
        output: PathLike | None,
        format: str,
        plot: PathLike | None,
        jobs: int | None,
        progress: bool = True,
    ) -> None:
        if format.lower() not in FORMATS:
            raise SettingsError(f"no format {format!r}; choose from {', '.join(FORMATS)}")
        self.format = FORMATS[format.lower()]
        self._array: tuple[NDArray[Any], float] | None = None
        if is_array(source, rate) and rate is not None:
            if output is not None:
                raise SettingsError("output is for files; save the array as one")
            self._array = source, rate
        self.files = [""] if self._array else [str(path) for path in recordings_at(source)]
        self._folder = None if output is None else path_list(output)[0]
        if self._folder:
            check_writable(self._folder / TABLE_NAME)
            if not self.format.suffix and os.path.lexists(table := self._folder / TABLE_NAME):
                raise OutputError(kept(table))
        if plot is not None:
            check_plot_target(plot)
        self._model, self._plot, self._threads = model, plot, thread_count(jobs)
        self._progress = "Annotating" if progress else None
        self.problems: list[str] = []

    def __iter__(self) -> Iterator[Annotation]:
        results = self._results()
        if self._folder:
            results = self._saved(results, self._folder)
        return results if self._plot is None else self._drawn(results, self._plot)

    def _results(self) -> Iterator[Annotation]:
        count = len(self.files)
        attempts = ordered_map(self._hear, self.files, min(self._threads, count))
        return usable(attempts, count, progress=self._progress, problems=self.problems)

    def _hear(self, file: str) -> tuple[Annotation, list[str]] | AudioError:
        model, band = self._model, self._model.band
        try:
            reader = (
                ArrayReader(*self._array, model.rate)
                if self._array
                else AudioReader(file, model.rate)
            )
            spans = model.find(reader)
        except AudioError as error:
            return error
        if reader.source_rate / 2 < band.high_hz:
            reader.warnings.append(
                f"recordings at {reader.source_rate} Hz lack the top of the song's band, which "
                f"reaches {band.high_hz:.0f} Hz; expect mistakes, or train on such recordings"
            )
        if self.format is FORMATS["raven"]:  # Its boxes need a height.
            spans = [replace(span, low_hz=band.low_hz, high_hz=band.high_hz) for span in spans]
        return Annotation(file, spans, reader.duration_s), reader.warnings

    def _report(self, problem: str) -> None:
        logger.warning("%s", problem)
        self.problems.append(problem)

    def _saved(self, results: Iterable[Annotation], folder: Path) -> Iterator[Annotation]:
        format, table = self.format, [self.format.header]
        paths = label_paths(self.files, folder, format.suffix)
        for found in results:
            if not format.suffix:
                table.append(format.text(found))
            elif not save_new(paths[found.file], format.text(found)):
                self._report(kept(paths[found.file]))
            yield found
        if not (format.suffix or save_new(folder / TABLE_NAME, "".join(table))):
            raise OutputError(kept(folder / TABLE_NAME))

    def _drawn(self, results: Iterable[Annotation], path: PathLike) -> Iterator[Annotation]:
        sung: list[Annotation] = []
        silent: list[Annotation] = []
        for found in results:
            if len(kind := sung if found.spans else silent) <= MOST_ROWS:
                kind.append(found)
            yield found
        starts = ((found, s) for found in sung or silent for s in row_starts_s(found.spans))
        rows = [
            SongRow(found.file, start_s, self._excerpt(found.file, start_s), found.spans)
            for found, start_s in islice(starts, MOST_ROWS)
        ]
        if next(starts, None):
            logger.info("%s shows only the first %d stretches of song", path, MOST_ROWS)
        model = self._model
        plot_song(path, rows, labels=model.labels, rate=model.rate, top_hz=model.rate / 2)

    def _excerpt(self, file: str, start_s: float) -> Floats:
        if not self._array:
            return read_excerpt(file, start_s, start_s + ROW_S, self._model.rate)[0]
        samples, rate = np.asarray(self._array[0]), self._array[1]
        part = slice(round(start_s * rate), round((start_s + ROW_S) * rate))
        samples = samples[part] if len(samples) == max(samples.shape) else samples[:, part]
        return np.concatenate(list(ArrayReader(samples, rate, self._model.rate).blocks()))
