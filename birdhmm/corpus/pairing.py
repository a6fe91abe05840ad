"""Which recording a label file is about."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path, PureWindowsPath

from birdhmm.corpus.manifest import listed_path
from birdhmm.corpus.recording import Recording
from birdhmm.errors import DataError
from birdhmm.files import folded
from birdhmm.span import Span

_LABELS_TAIL = re.compile(r"[ _-](labels?|annotations?|selections)$")


class RecordingIndex:
    def __init__(self, recordings: Iterable[Path]) -> None:
        self._anywhere: dict[str, list[Path]] = defaultdict(list)
        self._by_folder: dict[tuple[Path, str], list[Path]] = defaultdict(list)
        for path in recordings:
            for name in (folded(path.name), folded(path.stem)):
                self._anywhere[name].append(path)
                self._by_folder[path.parent, name].append(path)

    def beside(self, label_file: Path) -> list[Path]:
        """The recording that the label file is named after, in each format that is there."""
        found = (self._by_folder.get((label_file.parent, name)) for name in _stems(label_file))
        paths = next(filter(None, found), [])
        # Names that differ only in case are different recordings, where both exist.
        return [path for path in paths if label_file.name.startswith(path.stem)] or paths

    def pair(
        self, label_file: Path, labels: dict[str, list[Span]]
    ) -> tuple[list[Recording], list[str]]:
        """A label file's recordings, and a line for each one that cannot be found."""
        recordings, problems = [], []
        for written, spans in labels.items():
            try:
                paths = self._locate(label_file, written, alone=len(labels) == 1)
            except DataError as error:
                problems.append(str(error))
                continue
            recordings += [
                Recording(path, None, tuple(spans), fully_labelled=True, label_file=label_file)
                for path in paths
            ]
        return recordings, problems

    def _locate(self, label_file: Path, written: str, *, alone: bool) -> list[Path]:
        beside = self.beside(label_file) if alone else []
        named = PureWindowsPath(written)  # It takes either kind of slash.
        if beside and (not written or folded(named.stem) == folded(beside[0].stem)):
            return beside
        if written and os.path.isfile(listed := listed_path(written, label_file)):  # noqa: PTH113
            return [listed]
        names = map(folded, (named.name, named.stem)) if written else _stems(label_file)
        candidates = next(filter(None, map(self._anywhere.get, names)), [])
        if not candidates and beside:  # Renamed together with its table.
            return beside
        if not candidates and os.path.isfile(written):  # noqa: PTH113
            return [Path(written)]  # Our own tables name recordings from the working folder.
        if not candidates:
            wanted = f"the recording {written}" if written else "a recording of the same name"
            raise DataError(f"{label_file}: cannot find {wanted}; put it beside this file")
        # Equal names at several sites: go by the folders that the table names, then by its own.
        ranks = [
            (
                _shared(named.parent.parts[::-1], path.parent.parts[::-1]),
                _shared(label_file.parent.parts[::-1], path.parent.parts[::-1]),
            )
            for path in candidates
        ]
        top = max(ranks)
        best = [path for path, rank in zip(candidates, ranks, strict=True) if rank == top]
        if len({path.parent for path in best}) > 1:
            raise DataError(
                f"{label_file}: it could be about {best[0]} or {best[-1]}; put it beside one"
            )
        return best


def _stems(label_file: Path) -> Iterator[str]:
    """`a.Table.1.selections.txt` may be about `a.Table.1.selections`, and so on down to `a`."""
    parts = folded(label_file.name).split(".")
    for count in range(len(parts) - 1, 0, -1):
        if not parts[count][:1].isdigit():  # `a.2.txt` is about `a.2.wav`, never `a.wav`.
            yield ".".join(parts[:count])
    yield _LABELS_TAIL.sub("", folded(label_file.stem))


def _shared(first: Iterable[str], second: Iterable[str]) -> int:
    """How many leading names are the same."""
    same = [folded(a) == folded(b) for a, b in zip(first, second, strict=False)]
    return [*same, False].index(False)
