"""Splitting recordings for cross-validation, so that none is on both sides."""

import logging
import random
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from birdhmm.corpus.recording import ALWAYS_TRAIN, Recording
from birdhmm.errors import DataError
from birdhmm.text_table import some

FOLDS = 5

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Fold:
    name: str
    train: tuple[Recording, ...]
    test: tuple[Recording, ...]


def split(recordings: Sequence[Recording], *, seed: int) -> list[Fold]:
    """Stated folds stand. Other recordings follow their group, and groups are dealt out evenly."""
    by_group = _stated_folds(recordings)
    stated = {recording.fold for recording in recordings if recording.fold} - {ALWAYS_TRAIN}
    names = sorted(stated, key=lambda name: (len(name), name))
    by_group |= _dealt(
        [recording for recording in recordings if recording.group not in by_group],
        names if len(names) > 1 else [str(number + 1) for number in range(FOLDS)],
        seed,
    )
    places = [(recording, recording.fold or by_group[recording.group]) for recording in recordings]
    folds = [
        Fold(
            name,
            train=tuple(recording for recording, place in places if place != name),
            test=tuple(recording for recording, place in places if place == name),
        )
        for name in sorted({p for _, p in places} - {ALWAYS_TRAIN}, key=lambda p: (len(p), p))
    ]
    if not folds:
        raise DataError(f"every recording is in the fold {ALWAYS_TRAIN!r}; put some in another")
    if not folds[0].train:
        raise DataError("evaluation needs two or more recordings, in different groups and folds")
    return folds


def split_by(recordings: Sequence[Recording]) -> str:
    """What `split` goes by, in words."""
    if any(recording.fold not in (None, ALWAYS_TRAIN) for recording in recordings):
        return "the manifest's folds"
    groups, paths = {r.group for r in recordings}, {r.path for r in recordings}
    return "group" if len(groups) < len(paths) else "recording"


def _stated_folds(recordings: Sequence[Recording]) -> dict[str, str]:
    folds: dict[str, set[str]] = defaultdict(set)
    for recording in recordings:
        if recording.fold:
            folds[recording.group].add(recording.fold)
    if torn := [group for group, names in folds.items() if len(names) > 1]:
        logger.warning("groups that the folds split, which flatters the result: %s", some(torn))
    return {group: min(names) for group, names in folds.items()}


def _dealt(recordings: Sequence[Recording], names: Sequence[str], seed: int) -> dict[str, str]:
    """Each group goes to the fold that has least of its labels; the largest groups choose first."""
    groups: dict[str, Counter[str]] = defaultdict(Counter)
    totals: Counter[str] = Counter()
    for recording in recordings:
        labels = [recording.label] if recording.label else [s.label for s in recording.spans]
        for counts in (groups[recording.group], totals):
            counts.update(labels or [""])
    order = list(groups)
    random.Random(seed).shuffle(order)
    held: dict[str, Counter[str]] = {name: Counter() for name in names}
    places = {}
    for group in sorted(order, key=lambda group: -groups[group].total()):
        _, _, places[group] = min(
            (_overlap(groups[group], held[name], totals), held[name].total(), name)
            for name in names
        )
        held[places[group]] += groups[group]
    return places


def _overlap(group: Mapping[str, int], fold: Counter[str], totals: Mapping[str, int]) -> float:
    return sum(count * fold[label] / totals[label] ** 2 for label, count in group.items())
