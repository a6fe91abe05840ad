"""Recordings that are listed twice or copied: merged where they agree, and kept in one fold."""

import hashlib
import logging
import os
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np

from birdhmm.corpus.recording import ALWAYS_TRAIN, Recording
from birdhmm.span import Span
from birdhmm.text_table import some

Item = TypeVar("Item")
_SAME_SOUND = 0.5  # Spans that share more than this part of their joint length.

logger = logging.getLogger(__name__)


def merge_repeats(recordings: Sequence[Recording]) -> list[Recording]:
    """Also gives every recording a group."""
    files = _grouped(recordings, lambda recording: os.path.realpath(recording.path))
    joined: dict[str, str] = {}  # Group -> the group that it became part of.
    settled = []
    for copies in _identical(files):
        entries = [entry for file in copies for entry in file]
        if len(copies) > 1:
            described = [f"{r.path} ({r.label})" if r.label else r.path for r, *_ in copies]
            logger.warning("copies of one recording, kept in one fold: %s", some(described))
        # With no suffix, as a.wav beside a.mp3 is one recording, converted.
        stems = [os.path.splitext(r.path)[0] for r in entries]  # noqa: PTH122 (a path may have no name)
        group, *others = [r.group for r in entries if r.group] or stems
        for other in others:
            joined[_root(joined, other)] = _root(joined, group)
        folds = [entry.fold for entry in entries if entry.fold]
        fold = ALWAYS_TRAIN if ALWAYS_TRAIN in folds else next(iter(folds), None)
        settled += [replace(r, group=group, fold=fold) for file in copies for r in _merged(file)]
    return [replace(entry, group=_root(joined, entry.group)) for entry in settled]


def _root(joined: dict[str, str], group: str) -> str:
    while joined.get(group, group) != group:
        group = joined[group]
    return group


def _merged(entries: list[Recording]) -> list[Recording]:
    """All that is said of one file, as an entry per whole label and one for its spans."""
    whole = [entry for entry in entries if entry.label is not None]
    if len(whole) > 1:
        labels = some(list(dict.fromkeys(entry.label for entry in whole)))
        logger.warning("%s is listed %d times, as %s", whole[0].path, len(whole), labels)
    return [_combined(same) for same in _grouped(entries, lambda entry: entry.label)]


def _combined(entries: list[Recording]) -> Recording:
    """Where two files mark one sound, the first mark stands, unless the later one denies it."""
    spans: list[Span] = []
    wrong: list[Span] = []
    for source in _grouped(entries, lambda entry: entry.label_file):
        right_here = list(dict.fromkeys(span for entry in source for span in entry.spans))
        wrong_here = list(dict.fromkeys(s for entry in source for s in entry.counter_examples))
        spans = _except(spans, wrong_here) + _except(right_here, spans)
        wrong = _except(wrong, right_here) + _except(wrong_here, wrong)
    return replace(
        entries[0],
        spans=tuple(sorted(spans, key=lambda span: (span.start_s, span.end_s))),
        counter_examples=tuple(wrong),
        fully_labelled=any(entry.fully_labelled for entry in entries),
    )


def _except(spans: list[Span], others: list[Span]) -> list[Span]:
    """The spans that `others` do not mark too, with the same label."""
    if not others:
        return spans
    starts, ends = np.array([(other.start_s, other.end_s) for other in others]).T
    labels = np.array([other.label for other in others])

    def is_marked(span: Span) -> bool:
        shared = np.minimum(ends, span.end_s) - np.maximum(starts, span.start_s)
        joint = np.maximum(ends, span.end_s) - np.minimum(starts, span.start_s)
        return span.label in labels[shared > _SAME_SOUND * joint]

    return [span for span in spans if not is_marked(span)]


def _identical(files: list[list[Recording]]) -> list[list[list[Recording]]]:
    """Files with the same bytes. Recorders write many of one size, so look at a little first."""
    order = {file[0].path: index for index, file in enumerate(files)}
    sets = [list(order)]
    for mark in (_size, partial(_digest, whole=False), partial(_digest, whole=True)):
        sets = [
            part for paths in sets for part in (_grouped(paths, mark) if paths[1:] else [paths])
        ]
    indices = sorted([order[path] for path in paths] for paths in sets if paths)
    return [[files[index] for index in same] for same in indices]


def _size(path: Path) -> Hashable:
    try:
        return (path.is_file() and path.stat().st_size) or path
    except OSError:
        return path  # Equal to no other; the decoder will say what is wrong.


def _digest(path: Path, *, whole: bool) -> Hashable:
    try:
        with path.open("rb") as file:
            if whole:
                return hashlib.file_digest(file, "sha256").digest()
            file.seek(path.stat().st_size // 2)
            return hashlib.sha256(file.read(4096)).digest()
    except OSError:
        return path


def _grouped(items: Iterable[Item], key: Callable[[Item], Hashable]) -> list[list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return list(groups.values())
