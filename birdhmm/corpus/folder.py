"""Data folders: a sub-folder per species, or recordings beside label files, or with a manifest."""

import logging
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from birdhmm.audio.find import is_hidden, is_recording, walk_files
from birdhmm.corpus.guesses import is_guess, without_overruled
from birdhmm.corpus.label_files import find_labels
from birdhmm.corpus.manifest import is_manifest, read_manifest
from birdhmm.corpus.recording import Corpus, Recording
from birdhmm.errors import DataError
from birdhmm.names import is_noise, species_key
from birdhmm.text_table import some

logger = logging.getLogger(__name__)


def read_folder(folder: Path, label_column: str | None) -> Corpus:
    errors: list[OSError] = []
    corpus = _read_files(folder, list(walk_files(folder, errors.append)), label_column)
    unreadable = (f"{error.filename}: {error.strerror}" for error in errors)
    return Corpus(corpus.recordings, (*unreadable, *corpus.problems))


def _read_files(folder: Path, files: Sequence[Path], label_column: str | None) -> Corpus:
    tables = [file for file in files if file.suffix.lower() == ".csv" and file.parent == folder]
    for table in tables:
        if table.stem.lower() == "manifest":
            return _with_manifest(folder, files, read_manifest(table, label_column))
    if unused := list(filter(is_manifest, tables)):
        logger.warning("%s: not used; to go by a manifest, name it, not its folder", some(unused))
    return _by_layout(folder, files, label_column)


def _by_layout(folder: Path, files: Sequence[Path], label_column: str | None) -> Corpus:
    audio = [file for file in files if is_recording(file)]
    found = find_labels(files, audio, label_column)
    homes = {_home(folder, path) for path in audio}
    # A detector's guesses say nothing about the sub-folder that they are in.
    telling = [r for r in found.recordings if not (is_guess(r) and _home(folder, r.path))]
    species_folders = _species_folders(folder, homes, telling, found.spoilt)
    species = {path: home for path in audio if (home := _home(folder, path)) in species_folders}
    recordings = [
        _named_after(species[recording.path], recording) if recording.path in species else recording
        for recording in without_overruled(found.recordings, species)
    ]
    problems, unlabelled = found.problems, []
    marked = {recording.path for recording in recordings} | found.spoilt
    for path in audio:
        if path in marked:
            continue
        if path in species:
            recordings.append(Recording(path, species[path]))
        elif path in found.not_labels:
            problems.append(found.not_labels[path])
        else:
            unlabelled.append(path)
    if unlabelled and recordings:
        logger.warning(
            "skipped, with no label file (an empty one means no calls) or species folder: %s",
            some(unlabelled),
        )
    if homes - {""} <= species_folders and len(marked) < max(len(recordings), 1):
        problems += _empty_folders(folder, homes)
    return Corpus(tuple(recordings), tuple(problems))


def _species_folders(
    folder: Path, homes: set[str], marked: Sequence[Recording], spoilt: set[Path]
) -> set[str]:
    """Sub-folders are species, unless label files show them to be sites or days."""
    labels: dict[str, set[str]] = {_home(folder, path): {"?"} for path in spoilt}
    for recording in marked:
        keys = {species_key(span.label) for span in recording.spans}
        labels.setdefault(_home(folder, recording.path), set()).update(keys)
    used = set().union(*labels.values())
    certain = {home for home in homes - {""} if species_key(home) in used}
    # Label files that name nothing leave the naming to their folder.
    certain |= {home for home, keys in labels.items() if keys == {""} and used == {""}}
    sub_folders = homes - {""}
    noise = set(filter(is_noise, sub_folders))
    sites = labels.keys() - certain - noise - {""}
    if ("" in labels and not certain) or 2 * len(sites) >= len(sub_folders - noise) > 0:
        return (certain | noise) - {""}
    if len(sites) > 1 and not certain:
        raise DataError(
            f"{folder}: the label files in {some(sorted(sites))} make those sites, but most "
            "sub-folders have none; if all are sites, name only the labelled ones, and if they are "
            "species, move the label files away"
        )
    if sites:
        logger.warning(
            "%s: taking the sub-folders for species, though the label files in %s name others",
            *(folder, some(sorted(sites))),
        )
    return sub_folders


def _named_after(species: str, recording: Recording) -> Recording:
    if any(span.label for span in recording.spans):
        return recording
    return replace(recording, spans=tuple(replace(s, label=species) for s in recording.spans))


def _with_manifest(folder: Path, files: Sequence[Path], manifest: Corpus) -> Corpus:
    """The manifest rules. Where it follows the species folders, their other recordings count."""
    listed = {os.path.realpath(recording.path) for recording in manifest.recordings}
    audio = [file for file in files if is_recording(file)]
    unlisted = [path for path in audio if os.path.realpath(path) not in listed]
    following = sum(
        species_key(recording.label or "") == species_key(_home(folder, recording.path)) != ""
        for recording in manifest.recordings
    )
    by_species = 2 * following > len(manifest.recordings)
    added = [path for path in unlisted if by_species and _home(folder, path)]
    if added:
        logger.warning("not in manifest.csv, so labelled by their folder: %s", some(added))
    if skipped := sorted(set(unlisted) - set(added)):
        logger.warning("skipped, as manifest.csv does not list them: %s", some(skipped))
    empty = _empty_folders(folder, {_home(folder, path) for path in audio}) if by_species else []
    return Corpus(
        (*manifest.recordings, *(Recording(path, _home(folder, path)) for path in added)),
        (*manifest.problems, *empty),
    )


def _home(folder: Path, path: Path) -> str:
    """The sub-folder that a recording is in, at any depth; empty if it is in none."""
    depth = len(folder.parts)
    inside = path.parts[:depth] == folder.parts and path.is_absolute() == folder.is_absolute()
    return path.parts[depth] if inside and len(path.parts) > depth + 1 else ""


def _empty_folders(folder: Path, homes: set[str]) -> list[str]:
    """Raises where a model would lack a species. A folder with other files may not be one."""
    problems = []
    for path in sorted(folder.glob("*/")):
        if path.is_dir() and path.name not in homes and not is_hidden(path.name):
            problems.append(f"{path}: no recordings of this species; add some, or remove it")
            errors: list[OSError] = []
            if not (is_noise(path.name) or any(walk_files(path, errors.append))):
                raise errors[0] if errors else DataError(problems[-1])
    return problems
