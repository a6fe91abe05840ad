"""Labelled clips in folds, and birdhmm trained on some of them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

import birdhmm
from birdhmm.corpus import Recording, read_corpus
from birdhmm.errors import DataError
from birdhmm.evaluation.folds import Fold, split
from birdhmm.names import is_noise


def read_clips(data: Path) -> list[Recording]:
    corpus = read_corpus([data])
    if corpus.problems:
        raise DataError(corpus.problems[0])
    if any(clip.label is None for clip in corpus.recordings):
        raise DataError(
            f"{data}: the experiments need one label per recording; "
            "give a folder with a sub-folder per species, or a manifest"
        )
    return list(corpus.recordings)


def folds_of(clips: Sequence[Recording]) -> list[Fold]:
    """The folds of `birdhmm evaluate`. Noise is learnt, but is no answer to be tested."""
    folds = [
        replace(fold, test=tuple(clip for clip in fold.test if not is_noise(clip.label)))
        for fold in split(clips, seed=0)
    ]
    return [fold for fold in folds if fold.test]


def write_manifest(folder: Path, clips: Iterable[Recording]) -> Path:
    """Clips that lie in the folder are listed by name alone, so that it can be moved."""
    rows = [(c.path.name if c.path.parent == folder else c.path, c.label, c.group) for c in clips]
    path = folder / "manifest.csv"
    pd.DataFrame(rows, columns=["path", "label", "group"]).to_csv(path, index=False)
    return path


def train_on(clips: Iterable[Recording], **options: Any) -> "birdhmm.Model":
    """Bands come from these clips alone: a bands file may have seen the test clips."""
    with TemporaryDirectory() as folder:
        manifest = write_manifest(Path(folder), clips)
        return birdhmm.train(manifest, bands="auto", **options)


def best_matches(model: "birdhmm.Model", paths: Sequence[Path], **options: Any) -> list[str]:
    """The first candidate of each, accepted or not; empty where there is none."""
    found = model.recognize(paths, top=1, **options)
    best = dict(zip(map(Path, found.file), found.species, strict=True))
    return [best.get(path, "") for path in paths]
