"""Finding the recordings among everything else that a memory card holds."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from birdhmm.files import PathLike

_SUFFIXES = {
    *(".wav", ".wave", ".bwf", ".rf64", ".w64", ".aif", ".aiff", ".aifc", ".caf", ".flac", ".wv"),
    *(".mp3", ".ogg", ".oga", ".opus", ".m4a", ".mp4", ".aac", ".webm", ".wma", ".cbin"),
    *(".wac", ".w4v"),  # Song Meters' own compression: better named as unreadable than passed over.
}
_SYSTEM_FOLDERS = {"__MACOSX", "$RECYCLE.BIN", "System Volume Information", "@eaDir", "lost+found"}


def find_recordings(paths: Iterable[PathLike]) -> list[Path]:
    """Search folders to any depth.

    A named file and a folder that cannot be read are kept, so that opening them says what is wrong.
    """
    found: list[Path] = []
    errors: list[OSError] = []
    for path in map(Path, paths):
        inside = filter(is_recording, walk_files(path, errors.append))
        found += inside if os.path.isdir(path) else [path]  # noqa: PTH112
    found += (Path(error.filename) for error in errors)
    by_identity: dict[str, Path] = {}
    for path in sorted(found):
        by_identity.setdefault(os.path.realpath(path), path)
    return list(by_identity.values())


def is_recording(path: Path) -> bool:
    return path.suffix.lower() in _SUFFIXES


def is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name in _SYSTEM_FOLDERS


def walk_files(folder: Path, on_error: Callable[[OSError], None]) -> Iterator[Path]:
    """Every file that is not hidden, in order. Links are followed, but never in a circle."""
    for parent, folders, names in os.walk(folder, onerror=on_error, followlinks=True):
        here = Path(parent)
        folders[:] = sorted(
            name for name in folders if not is_hidden(name) and not _leads_back(here / name)
        )
        yield from (here / name for name in sorted(names) if not is_hidden(name))


def _leads_back(folder: Path) -> bool:
    if not os.path.islink(folder):  # noqa: PTH114 (pathlib raises where it may not look)
        return False
    return any(parent.resolve().is_relative_to(folder.resolve()) for parent in folder.parents)
