"""Bringing a folder's result files up to date, without touching anything of the user's.

The store holds the digest of each file that we wrote. A file with any other content is the
user's, whether they made it or edited ours.
"""

import hashlib
import logging
import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from birdhmm.errors import OutputError
from birdhmm.survey.formats import FORMATS, recordings_table, settings_text
from birdhmm.survey.outcome import Outcome
from birdhmm.survey.store import STATE_FOLDER, Store

_RECORDINGS, _SETTINGS = "recordings.csv", "settings.json"

logger = logging.getLogger(__name__)


def claim_tables(folder: Path, store: Store, formats: Iterable[str]) -> None:
    """Refuse a folder in which one of our tables would replace a file of the user's."""
    written = store.fact("written", {})
    tables = [FORMATS[name].target for name in formats if not FORMATS[name].suffix]
    for name in (*tables, _RECORDINGS, _SETTINGS):
        with _explained(folder):
            digest = _digest(folder / name)
        if digest not in (None, *written.get(name, ())):
            reason = "has been edited" if name in written else "was not written by birdhmm"
            raise OutputError(f"{folder / name} {reason}; rename it or choose another folder")


def formats_in(folder: Path, store: Store) -> set[str]:
    """Those of earlier runs, which would go stale unless they were written again."""
    targets = {name.partition("/")[0] for name in store.fact("written", {})}
    present = {target for target in targets if (folder / target).exists()}
    return {name for name, format in FORMATS.items() if format.target in present}


def tables(store: Store, outcomes: Sequence[Outcome]) -> Iterator[tuple[str, Iterable[str]]]:
    """The name and text of the files that every survey has."""
    yield _SETTINGS, [settings_text(store.fact("identity", {}))]
    yield _RECORDINGS, [recordings_table(outcomes)]
    yield FORMATS["csv"].target, FORMATS["csv"].text(outcomes, store.results(outcomes))


def publish(folder: Path, store: Store, formats: set[str]) -> None:
    """Every file is drafted before any is replaced, so a full disk changes nothing."""
    claim_tables(folder, store, formats)
    written: dict[str, list[str]] = store.fact("written", {})
    current: dict[str, list[str]] = {}
    moves: dict[str, Path] = {}
    with _explained(folder), _drafts(folder) as drafts:
        for number, (name, pieces) in enumerate(_files(store, formats)):
            draft = drafts / str(number)
            # Waiting for the disk on each of thousands of small files would take minutes.
            digest = _write(draft, pieces, sync="/" not in name)
            while (found := _digest(folder / name)) not in (None, digest, *written.get(name, ())):
                if written.get(name) == [digest]:
                    break  # The user's edit of these very results.
                beside = _beside(name)
                logger.warning("kept your %s; the new results are in %s", folder / name, beside)
                current[name], name = [], beside
            else:
                if found != digest:
                    moves[name] = draft
            current[name] = [digest]
        # Until the moves are over, both the old and the new content count as ours.
        during = {name: [*written.get(name, ()), *current[name]] for name in moves}
        store.set_fact("written", written | during)
        for name in written.keys() - current.keys():
            _withdraw(folder / name, written[name])
        for name, draft in moves.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            draft.replace(folder / name)
        store.set_fact("written", current)


def _files(store: Store, formats: set[str]) -> Iterator[tuple[str, Iterable[str]]]:
    outcomes = store.outcomes()
    done = [outcome for outcome in outcomes if outcome.status == "done"]
    for format in (FORMATS[name] for name in sorted(formats - {"csv"})):
        if not format.suffix:
            yield format.target, format.text(outcomes, store.results(done))
            continue
        for result in store.results(done):
            name = f"{format.target}/{result.outcome.export_name}{format.suffix}"
            yield name, format.text([result.outcome], [result])
    yield from tables(store, outcomes)


def _beside(name: str) -> str:
    return name.removesuffix(".txt") + ".new.txt"


def _withdraw(path: Path, our_digests: list[str]) -> None:
    """Remove an export whose results the survey no longer holds."""
    digest = _digest(path)
    if digest in our_digests:
        path.unlink()
        with suppress(OSError):
            path.parent.rmdir()
    elif digest:
        logger.warning("kept your %s, which is no longer part of these results", path)


def _write(path: Path, pieces: Iterable[str], *, sync: bool) -> str:
    digest = hashlib.sha256()
    with path.open("wb") as file:
        for piece in pieces:
            data = piece.encode("utf-8", "surrogateescape")
            digest.update(data)
            file.write(data)
        if sync:
            file.flush()
            os.fsync(file.fileno())
    return digest.hexdigest()


def _digest(path: Path) -> str | None:
    if not path.is_file():
        return "not a file" if os.path.lexists(path) else None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def _drafts(folder: Path) -> Iterator[Path]:
    drafts = folder / STATE_FOLDER / "drafts"
    drafts.mkdir(exist_ok=True)  # A killed run leaves it behind.
    try:
        yield drafts
    finally:
        shutil.rmtree(drafts, ignore_errors=True)


@contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        message = f"cannot write in {folder}: {error.strerror}; put that right and run this again"
        raise OutputError(message) from error
