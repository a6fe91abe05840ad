"""Finding the label files in a data folder, among its notes, logs and results."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from birdhmm.corpus.pairing import RecordingIndex
from birdhmm.corpus.recording import Recording
from birdhmm.errors import DataError
from birdhmm.labels import read_labels_by_recording
from birdhmm.labels.read import LABEL_SUFFIXES
from birdhmm.labels.table import WrongKindError
from birdhmm.text_table import some

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class FoundLabels:
    recordings: list[Recording] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    spoilt: set[Path] = field(default_factory=set)  # Recordings whose label file is broken.
    not_labels: dict[Path, str] = field(default_factory=dict)  # Why a file beside one went unused.


def find_labels(files: Sequence[Path], audio: Sequence[Path], column: str | None) -> FoundLabels:
    index = RecordingIndex(audio)
    found = FoundLabels()
    from_afar: list[Recording] = []
    for file in files:
        if not file.name.lower().endswith(LABEL_SUFFIXES):
            continue
        beside = index.beside(file)
        try:
            labels = read_labels_by_recording(file, column=column)
        except WrongKindError as error:
            found.not_labels.update(dict.fromkeys(beside, str(error)))
            continue
        except DataError as error:
            found.problems.append(str(error))
            found.spoilt.update(beside)
            continue
        spans = [span for spans in labels.values() for span in spans]
        if not beside and any(span.confidence is not None for span in spans):
            logger.warning("%s: ignored, as it holds detections; to train on it, name it", file)
            continue
        recordings, problems = index.pair(file, labels)
        if beside:
            found.recordings.extend(recordings)
        elif spans or not problems:
            from_afar += recordings
        if beside or spans:  # Any empty text file could pass for an empty label file.
            found.problems.extend(problems)
    # Results saved inside the data folder must not mix with the labels that they came from.
    labelled = {recording.path for recording in found.recordings} | found.spoilt
    if outranked := [r.label_file for r in from_afar if r.path in labelled]:
        logger.warning(
            "%s: ignored for recordings that have a label file beside them; to use both, name it",
            some(list(dict.fromkeys(outranked))),
        )
    found.recordings.extend(r for r in from_afar if r.path not in labelled)
    return found
