"""Detections in field recordings, against the times that people marked."""

from collections.abc import Iterable
from pathlib import Path

import birdhmm
from birdhmm.corpus import read_corpus
from birdhmm.names import is_noise
from experiments.command import experiment
from experiments.thresholds import compare, record

STEP_S = 0.1


def steps(spans: Iterable[tuple[str, float, float, str]]) -> set[tuple[str, int, str]]:
    """Each (file, step, species) that the (file, start_s, end_s, species) cover."""
    return {
        (file, step, species)
        for file, start_s, end_s, species in spans
        for step in range(round(start_s / STEP_S), round(end_s / STEP_S))
        if not is_noise(species)
    }


@experiment
def main(data: Path, output: Path) -> None:
    """Train on DATA/train and detect in DATA/test, both recordings beside their label files.

    Writes marked_calls.csv and marked_calls.png.
    """
    tests = read_corpus([data / "test"]).recordings
    true = steps((str(r.path), s.start_s, s.end_s, s.label) for r in tests for s in r.spans)
    model = birdhmm.train(data / "train", bands="auto")

    def measure(threshold: float) -> dict[str, float]:
        found = model.detect([recording.path for recording in tests], min_confidence=threshold)
        return compare(true, steps(found[["file", "start_s", "end_s", "species"]].to_numpy()))

    record(data, output / "marked_calls.csv", measure)


if __name__ == "__main__":
    main()
