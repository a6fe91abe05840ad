"""Reading training data from folders, manifests and label files into one corpus."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from birdhmm.audio.find import is_recording, walk_files
from birdhmm.corpus.folder import read_folder
from birdhmm.corpus.manifest import read_manifest
from birdhmm.corpus.pairing import RecordingIndex
from birdhmm.corpus.recording import Corpus, Recording
from birdhmm.corpus.repeats import merge_repeats
from birdhmm.corpus.spelling import agreed_names
from birdhmm.errors import DataError
from birdhmm.files import PathLike
from birdhmm.labels import read_labels_by_recording
from birdhmm.labels.table import WrongKindError
from birdhmm.span import Span
from birdhmm.text_table import some

_LAYOUTS = (
    "give a folder with a sub-folder per species, a folder of recordings beside their label files, "
    "or a CSV manifest"
)

logger = logging.getLogger(__name__)


def read_corpus(
    sources: Sequence[PathLike], *, label_column: str | None = None, literal_labels: bool = False
) -> Corpus:
    """No audio is decoded. `literal_labels` is for syllables, where `a` is not `A`."""
    recordings: list[Recording] = []
    problems: list[str] = []
    for source in map(Path, sources):
        corpus = _learnable(_read_source(source, label_column))
        recordings += corpus.recordings
        problems += corpus.problems
        if not corpus.recordings:
            problems.append(f"{source}: no labelled recordings; {_LAYOUTS}")
    if not recordings:
        raise DataError(problems[0] if problems else f"no training data; {_LAYOUTS}")
    if not literal_labels:
        names = agreed_names(label for recording in recordings for label in _labels(recording))
        recordings = [_renamed(recording, names) for recording in recordings]
    return Corpus(tuple(merge_repeats(recordings)), tuple(dict.fromkeys(problems)))


def _read_source(source: Path, label_column: str | None) -> Corpus:
    try:
        if source.is_dir():
            return read_folder(source, label_column)
        if not source.is_file():
            raise DataError(f"{source}: no such folder or file; {_LAYOUTS}")
        if not source.stat().st_size:
            raise DataError(f"{source}: the file is empty; save it again")
    except OSError as error:
        raise DataError(f"{error.filename or source}: {error.strerror}") from error
    if is_recording(source):
        raise DataError(f"{source} is one recording; {_LAYOUTS}")
    try:
        labels = read_labels_by_recording(source, column=label_column)
    except WrongKindError:
        return read_manifest(source, label_column)
    index = RecordingIndex(filter(is_recording, walk_files(source.parent, _warn_unreadable)))
    recordings, problems = index.pair(source, labels)
    return Corpus(tuple(recordings), tuple(problems))


def _warn_unreadable(error: OSError) -> None:
    logger.warning("%s: cannot look in this folder: %s", error.filename, error.strerror)


def _learnable(corpus: Corpus) -> Corpus:
    """Without the marks that have no name or no length."""
    recordings, problems, untidy = [], list(corpus.problems), []
    for recording in corpus.recordings:
        spans, wrong = _usable(recording.spans), _usable(recording.counter_examples)
        marks = len(recording.spans) + len(recording.counter_examples)
        if marks and not (spans or wrong):  # Something is there, so it is not background either.
            problems.append(
                f"{recording.label_file}: no mark on {recording.path.name} has both a label and a "
                "length; label them, pick their column with --label-column, "
                "or put the files in a sub-folder named after the species"
            )
            continue
        if len(spans) + len(wrong) < marks:
            untidy.append(recording.label_file)
        recordings.append(replace(recording, spans=spans, counter_examples=wrong))
    if untidy:
        logger.warning("ignored marks with no label or no length in %s", some(untidy))
    return Corpus(tuple(recordings), tuple(problems))


def _usable(spans: tuple[Span, ...]) -> tuple[Span, ...]:
    return tuple(span for span in spans if span.label and span.end_s > span.start_s)


def _labels(recording: Recording) -> Iterator[str]:
    if recording.label:
        yield recording.label
    yield from (span.label for span in (*recording.spans, *recording.counter_examples))


def _renamed(recording: Recording, names: dict[str, str]) -> Recording:
    spans, wrong = (
        tuple(replace(span, label=names[span.label]) for span in marks)
        for marks in (recording.spans, recording.counter_examples)
    )
    label = recording.label and names[recording.label]
    return replace(recording, label=label, spans=spans, counter_examples=wrong)
