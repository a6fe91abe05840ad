"""Fitting a run into what its output folder already holds.

A folder gathers the recordings of all its runs, under one model and one set of settings. Results
that no longer hold are moved to `earlier/`, not deleted: a "changed" recording may really be
another card with the same file names, mounted in the same place.
"""

import json
import logging
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, count
from pathlib import Path

from birdhmm.files import atomic_writer, folded
from birdhmm.survey.exports import tables
from birdhmm.survey.outcome import Outcome, Result, common_folder, fingerprint, waiting
from birdhmm.survey.store import Store

logger = logging.getLogger(__name__)


def admit(
    folder: Path, store: Store, recordings: Sequence[Outcome], identity: Mapping[str, object]
) -> list[Outcome]:
    """Enter this run's recordings; those whose stored results still hold come back as done."""
    with store.transaction():
        follow_folder(folder, store)
        stored = _follow_recordings(store, recordings)
        same_detector = store.fact("identity", None) == json.loads(json.dumps(identity))
        now = {recording.path: recording for recording in recordings}
        valid = {
            path: old
            for path, old in stored.items()
            if same_detector and _still_holds(old, now.get(path))
        }
        stale = [stored[path] for path in sorted(stored.keys() - valid.keys())]
        reason = "have changed" if same_detector else "were analysed with another model or settings"
        _set_aside(folder, store, stale, reason)
        store.set_fact("identity", identity)
        for path in valid.keys() - now.keys():
            if waiting(Path(valid[path].file)).path != path:  # Named from another working folder.
                store.update(valid[path], replace(valid[path], file=str(path)))
        admitted = list(_named(recordings, stored))
        for index, recording in enumerate(admitted):
            if old := valid.get(recording.path):
                admitted[index] = replace(old, file=recording.file)
                store.update(old, admitted[index])
            else:
                store.put(Result(recording))
    return admitted


def follow_folder(folder: Path, store: Store) -> None:
    """Keep track of recordings that were moved or copied together with the output folder."""
    here = os.path.realpath(folder)
    before = store.fact("folder", here)
    if before != here:
        outcomes = store.outcomes()
        taken = {outcome.path for outcome in outcomes}
        for old in outcomes:
            with suppress(ValueError):  # On another drive.
                path = Path(here, os.path.relpath(old.path, before)).resolve()
                if path not in taken and old.content and fingerprint(path)[0] == old.content:
                    store.update(old, replace(old, path=path))
                    taken.add(path)
    store.set_fact("folder", here)


def _follow_recordings(store: Store, recordings: Sequence[Outcome]) -> dict[Path, Outcome]:
    """The stored recordings by their present paths: one that has moved must not count twice."""
    stored = {outcome.path: outcome for outcome in store.outcomes()}
    arrived = {(new.path.name, new.content): new for new in recordings if new.path not in stored}
    for old in list(stored.values()):
        key = (old.path.name, old.content)
        if key in arrived and fingerprint(old.path)[0] != old.content:
            moved = replace(stored.pop(old.path), path=arrived.pop(key).path)
            store.update(old, moved)
            stored[moved.path] = moved
    return stored


def _still_holds(old: Outcome, new: Outcome | None) -> bool:
    if new is None:  # From another run: kept, unless it was only a mistyped path.
        return bool(old.content)
    return old.status == "done" and (old.content, old.stamp) == (new.content, new.stamp)


def _set_aside(folder: Path, store: Store, stale: Sequence[Outcome], reason: str) -> None:
    if done := [outcome for outcome in stale if outcome.status == "done"]:
        places = (folder / "earlier" / str(number) for number in count(1))
        place = next(place for place in places if not os.path.lexists(place))
        for name, pieces in tables(store, done):
            with atomic_writer(place / name) as file:
                file.writelines(piece.encode("utf-8", "surrogateescape") for piece in pieces)
        logger.warning("recordings that %s: %d; old results moved to %s", reason, len(done), place)
    for outcome in stale:
        store.remove(outcome)


def _named(recordings: Sequence[Outcome], stored: Mapping[Path, Outcome]) -> Iterator[Outcome]:
    """Exports mirror the recordings' folders, and keep their names from run to run."""
    depth = len(common_folder([*recordings, *stored.values()])) or 1
    taken = {folded(outcome.export_name) for outcome in stored.values()}
    for recording in recordings:
        if recording.path in stored:
            yield replace(recording, export_name=stored[recording.path].export_name)
            continue
        whole = "/".join(recording.path.parts[depth:])
        stem = whole.removesuffix(recording.path.suffix)
        names = chain([stem, whole], (f"{stem}-{number}" for number in count(2)))
        name = next(name for name in names if folded(name) not in taken)
        taken.add(folded(name))
        yield replace(recording, export_name=name)
