import numpy as np
import pandas as pd
import pytest
import soxr

import birdhmm
from birdhmm.audio import read_excerpt

RATE = 44_100
DITHER = np.random.default_rng(0).integers(-1, 2, 5 * RATE) / 32768
CHANGES = {
    "gain": lambda x: (x / 100, RATE),
    "rate": lambda x: (soxr.resample(x, RATE, 96_000), 96_000),
    "16 bits": lambda x: (np.rint(x * 32000 / np.abs(x).max()).astype(np.int16), RATE),
    "stereo": lambda x: (np.column_stack([x, 0.5 * x]), RATE),
    "offset": lambda x: (x + 0.1, RATE),
    "hum": lambda x: (x + x.std() * np.sin(2 * np.pi * 50 * np.arange(len(x)) / RATE), RATE),
    "silence around": lambda x: (np.pad(x, 3 * RATE + 1234), RATE),
    "dither around": lambda x: (np.concatenate([DITHER, x, DITHER]), RATE),
}


@pytest.fixture(scope="module")
def held_out(real_data, tmp_path_factory):
    """A model of three folds, and the clips of the fourth with their labels and its answers."""
    folder = real_data / "birds-europe"
    rows = pd.read_csv(folder / "manifest.csv")
    rows["path"] = [folder / path for path in rows.path]
    manifest = tmp_path_factory.mktemp("real") / "train.csv"
    rows[rows.fold != 1].to_csv(manifest, index=False)
    model, test = birdhmm.train(manifest, bands="auto"), rows[rows.fold == 1]
    clips = [read_excerpt(path, 0, 60, RATE)[0] for path in test.path]
    answers = pd.concat(model.recognize(clip, rate=RATE, top=1) for clip in clips)
    return model, clips, test.label.to_numpy(), answers


def test_real_birds_are_recognized(held_out):
    _, _, labels, answers = held_out
    right = answers.species.to_numpy() == labels
    assert right.mean() > 0.55
    assert right[answers.accepted].mean() > 0.8


@pytest.mark.parametrize("change", CHANGES)
def test_an_accepted_match_does_not_depend_on_how_the_clip_was_saved(held_out, change):
    model, clips, _, answers = held_out
    changed = (CHANGES[change](clip) for clip in clips)
    found = pd.concat(model.recognize(samples, rate=rate, top=1) for samples, rate in changed)
    same = found.species.to_numpy() == answers.species.to_numpy()
    assert same[answers.accepted].all()
    assert same.mean() >= 0.9
