"""Detectors' results among the label files. BirdNET saves its own beside the recordings."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path

from birdhmm.corpus.recording import Recording
from birdhmm.errors import DataError
from birdhmm.names import is_noise, species_key
from birdhmm.text_table import some

logger = logging.getLogger(__name__)


def is_guess(recording: Recording) -> bool:
    # A table in which BirdNET found nothing has only its name to tell by.
    name = recording.label_file.name.lower() if recording.label_file else ""
    return ".birdnet." in name or any(span.is_detection for span in recording.spans)


def without_overruled(
    recordings: Sequence[Recording], homes: Mapping[Path, str]
) -> list[Recording]:
    """What people said comes first. `homes` names the species folder of those in one."""
    if not any(map(is_guess, recordings)):
        return list(recordings)
    _check_homes(recordings, homes)
    labelled = {recording.path for recording in recordings if not is_guess(recording)}
    kept: list[Recording] = []
    ignored: list[Recording] = []
    for recording in recordings:
        named = {species_key(span.label) for span in recording.spans}
        disagrees = recording.path in homes and named != {species_key(homes[recording.path])}
        overruled = is_guess(recording) and (disagrees or recording.path in labelled)
        (ignored if overruled else kept).append(recording)
    if ignored:
        logger.warning(
            "%s: detections are ignored where a label file or species folder says otherwise; "
            "to train on them, name them",
            some([recording.label_file for recording in ignored]),
        )
    if used := [recording.label_file for recording in kept if is_guess(recording)]:
        logger.warning(
            "%s: taking these detections for checked labels; if they are not, move them away",
            some(used),
        )
    return kept


def _check_homes(recordings: Sequence[Recording], homes: Mapping[Path, str]) -> None:
    """Unless some table names a folder's species, the folders may as well be sites."""
    species = {path: species_key(home) for path, home in homes.items() if not is_noise(home)}
    named = {species_key(span.label) for recording in recordings for span in recording.spans}
    doubtful = [r.label_file for r in recordings if is_guess(r) and r.spans and r.path in species]
    if doubtful and named.isdisjoint(species.values()):
        raise DataError(
            f"{some(doubtful)}: these detections name none of the sub-folders; if those are "
            "species, move the tables away, and if they are sites and you have checked the tables, "
            "name each sub-folder"
        )
