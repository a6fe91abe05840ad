"""Writing a file so that a reader finds either the old one or the new one, whole."""

import os
import secrets
import shutil
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from birdhmm.errors import OutputError

PathLike = str | os.PathLike[str]


@contextmanager
def atomic_writer(path: PathLike) -> Iterator[BinaryIO]:
    """Open a temporary file that takes the place of `path` once the block has succeeded."""
    target = Path(os.path.realpath(path))  # Write through a link, not over it.
    draft = target.with_name(f".birdhmm-{secrets.token_hex(6)}.tmp")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        if target.exists() and not target.is_file():
            raise OutputError(f"cannot write {path}: it is not a file; name a file")
        with draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        with suppress(OSError):  # There may be no earlier file, and memory cards have no modes.
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise OutputError(f"cannot write {path}: {error.strerror or error}") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def write_text(path: PathLike, text: str) -> None:
    """Write UTF-8 atomically, with the line ends as given."""
    with atomic_writer(path) as file:
        file.write(text.encode("utf-8", "surrogateescape"))


def check_writable(path: PathLike) -> None:
    """Say before long work what `atomic_writer` would find out after it."""
    target = Path(os.path.realpath(path))
    folder = next((parent for parent in target.parents if os.path.lexists(parent)), target)
    if not (os.access(folder, os.W_OK | os.X_OK) and folder.is_dir()):
        raise OutputError(f"cannot write {path}: {folder} is not a folder that you can write to")
    if target.exists() and not target.is_file():
        raise OutputError(f"cannot write {path}: it is not a file; name a file")


def folded(name: str) -> str:
    """As Windows and macOS compare file names."""
    return unicodedata.normalize("NFC", name).casefold()
