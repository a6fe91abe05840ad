"""Detections in made-up scenes: one held-out bird, two at once, or another sound, over noise."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click
import numpy as np

from birdhmm.corpus import Recording
from birdhmm.model.pieces import NOISE
from experiments.clips import folds_of, read_clips, train_on
from experiments.command import EXISTING, experiment
from experiments.staging import decoded, level
from experiments.thresholds import THRESHOLDS, compare, record

RATE, LEAD_S, CLIP_S = 32_000, 2, 8
ABOVE_NOISE_DB = (20, 30)


def scene(clips: Sequence[Recording], random: np.random.Generator) -> np.ndarray:
    """The clips' beginnings, faded in and out, in the middle of steady pink noise."""
    count = (CLIP_S + 2 * LEAD_S) * RATE
    slope = (np.fft.rfftfreq(count, 1 / RATE) + 100) ** -0.5
    samples = np.fft.irfft(np.fft.rfft(random.standard_normal(count)) * slope)
    samples /= samples.std()
    for clip in clips:
        sound = decoded(clip.path, RATE)[: CLIP_S * RATE]
        rise = np.minimum(np.arange(len(sound)) / (RATE / 10), 1)
        gain = 10 ** (random.uniform(*ABOVE_NOISE_DB) / 20) / level(sound, RATE)
        samples[LEAD_S * RATE :][: len(sound)] += gain * sound * rise * rise[::-1]
    return samples


def casts(birds: Sequence[Recording], sounds: Sequence[Recording]) -> list[Sequence[Recording]]:
    """What each scene holds: every bird alone, a third as many pairs, and every other sound."""
    third = len(birds) // 3
    return [*zip(birds), *zip(birds[:third], birds[-third:], strict=False), *zip(sounds), ()]


@experiment
@click.option(
    "--sounds",
    type=EXISTING,
    help="Labelled clips of other sounds, as for DATA. One fold is taught as noise, and the "
    "last is played.",
)
def main(data: Path, output: Path, sounds: Path | None) -> None:
    """Cross-validate `detect` on scenes from DATA; write soundscapes.csv and soundscapes.png."""
    taught, played = [], []
    if sounds:
        first, *_, last = folds_of(read_clips(sounds))
        taught, played = ([replace(c, label=NOISE) for c in fold.test] for fold in (first, last))
    folds, random = folds_of(read_clips(data)), np.random.default_rng(0)
    true, bird_free, confidences = set(), set(), {}
    for number, fold in enumerate(folds):
        model = train_on([*fold.train, *taught])
        for index, cast in enumerate(casts(fold.test, played[number :: len(folds)])):
            place = (number, index)
            birds = {(place, clip.label) for clip in cast if clip.label != NOISE}
            true |= birds
            bird_free |= set() if birds else {place}
            found = model.detect(scene(cast, random), rate=RATE, min_confidence=min(THRESHOLDS))
            for species, confidence in found.groupby("species").confidence.max().items():
                confidences[place, species] = confidence

    def measure(threshold: float) -> dict[str, float]:
        claims = {claim for claim, confidence in confidences.items() if confidence >= threshold}
        alarms = bird_free & {place for place, _ in claims}
        return compare(true, claims) | {"false_alarms": len(alarms) / len(bird_free)}

    record(data, output / "soundscapes.csv", measure)


if __name__ == "__main__":
    main()
