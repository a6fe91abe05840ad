"""Cross-validating a syllable model: each recording is annotated by a model that never heard it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from birdhmm.audio import AudioReader
from birdhmm.band import Band
from birdhmm.corpus import Recording, check_spans
from birdhmm.errors import AudioError, DataError
from birdhmm.evaluation.folds import split, split_by
from birdhmm.evaluation.song_errors import SongErrors, song_errors
from birdhmm.model.syllables import (
    SyllableModel,
    SyllableSettings,
    marked_recordings,
    train_syllables,
)
from birdhmm.parallel import ordered_map
from birdhmm.progress import track
from birdhmm.text_table import aligned, counted, percent

_WORST_SHOWN = 5


class RecordingErrors(NamedTuple):
    file: str
    fold: str
    errors: SongErrors


@dataclass(frozen=True)
class SongEvaluation:
    """Print it for a summary. Errors are shares, from 0."""

    recordings: tuple[RecordingErrors, ...]
    split_by: str
    problems: tuple[str, ...] = ()

    @property
    def errors(self) -> SongErrors:
        return sum((recording.errors for recording in self.recordings), SongErrors())

    @property
    def frame_error(self) -> float:
        return self.errors.frame_error

    @property
    def syllable_error(self) -> float:
        return self.errors.syllable_error

    @property
    def boundary_error_s(self) -> float:
        return self.errors.boundary_error_s

    def __str__(self) -> str:
        errors, folds = self.errors, {recording.fold for recording in self.recordings}
        title = (
            f"{counted(errors.syllables, 'syllable')} in "
            f"{counted(len(self.recordings), 'recording')}, tested in "
            f"{counted(len(folds), 'fold')} by {self.split_by}"
        )
        boundary = f"{1000 * errors.boundary_error_s:.1f} ms" if errors.boundaries else "-"
        figures = [
            ("Frame error", percent(errors.frame_error, 2), "of 2 ms frames, gaps included"),
            ("Syllable error", percent(errors.syllable_error, 2), "edits per true syllable"),
            ("Boundary error", boundary, "mean, over onsets and offsets"),
        ]
        parts = [title, aligned((), figures, left=(0, 2))]
        worst = sorted(self.recordings, key=lambda r: -r.errors.edits)[:_WORST_SHOWN]
        if rows := [(r.file, r.errors.syllables, r.errors.edits) for r in worst if r.errors.edits]:
            parts.append(aligned(("Most errors (check their labels)", "Syllables", "Edits"), rows))
        return "\n\n".join(parts)


def evaluate_song(
    recordings: Sequence[Recording],
    settings: SyllableSettings,
    *,
    bands: Mapping[str, Sequence[Band]],
    threads: int,
) -> SongEvaluation:
    """Each fold estimates its own band, unless one is given."""
    recordings, problems = marked_recordings(recordings)
    tested = []
    for fold in track(split(recordings, seed=settings.seed), "Testing folds"):
        try:
            model, unused = train_syllables(fold.train, settings, bands=bands, threads=threads)
        except DataError as error:
            raise DataError(f"with fold {fold.name} left out for testing, {error}") from error
        problems += unused
        results = ordered_map(partial(_tested, model), fold.test, threads)
        for recording, result in zip(fold.test, results, strict=True):
            if isinstance(result, str):
                problems.append(result)
            else:
                tested.append(RecordingErrors(str(recording.path), fold.name, result))
    return SongEvaluation(tuple(tested), split_by(recordings), tuple(dict.fromkeys(problems)))


def _tested(model: SyllableModel, recording: Recording) -> SongErrors | str:
    try:
        reader = AudioReader(recording.path, model.rate)
        found = model.find(reader)
        check_spans(recording, reader.duration_s)
    except (AudioError, DataError) as error:
        return str(error)
    return song_errors(recording.spans, found, reader.duration_s)
