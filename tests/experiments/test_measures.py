from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import soundfile

from birdhmm.corpus import Recording
from birdhmm.errors import OutputError
from birdhmm.evaluation.folds import Fold
from experiments.clips import folds_of, read_clips
from experiments.learning_curve import sample
from experiments.scores import gain, update_table
from experiments.staging import stage_mixtures, staged_folds


def test_each_clip_is_tested_once_and_never_with_its_own_group_in_training(birds):
    clips = [replace(clip, group=clip.path.stem) for clip in read_clips(birds)]
    folds = folds_of([*clips, Recording(Path("rain.wav"), "noise", group="rain")])
    assert Counter(clip for fold in folds for clip in fold.test) == Counter(clips)
    for fold in folds:
        assert {clip.group for clip in fold.test}.isdisjoint(clip.group for clip in fold.train)


def test_staging_does_not_widen_a_recording(birds, tmp_path):
    [fold, *_] = staged_folds(birds, ["words"], tmp_path)
    assert {soundfile.info(clip.path).samplerate for clip in fold.test} == {16_000}
    narrow = tmp_path / "narrow" / "Owl"
    narrow.mkdir(parents=True)
    for number in range(2):
        soundfile.write(narrow / f"{number}.wav", np.sin(np.arange(8000 + number)), 8000)
    [fold, *_] = staged_folds(narrow.parent, ["birds"], tmp_path)
    assert soundfile.info(fold.test[0].path).samplerate == 8000


def test_mixtures_have_the_stated_ratio_while_the_bird_sings(tmp_path):
    time_s = np.arange(16_000) / 8000
    bird = 0.01 * np.sin(2 * np.pi * 1000 * time_s) * (time_s < 0.5)
    soundfile.write(tmp_path / "bird.wav", bird, 8000)
    soundfile.write(tmp_path / "hum.wav", 0.8 * np.sin(np.arange(16_000) * np.pi / 40), 16_000)
    paths = stage_mixtures(tmp_path / "bird.wav", tmp_path / "hum.wav", [10, -2.5])
    for path, snr_db in zip(paths, [10, -2.5], strict=True):
        spectrum = np.abs(np.fft.rfft(soundfile.read(path)[0][:4000]))  # 2 Hz a bin.
        assert 20 * np.log10(spectrum[500] / spectrum[100]) == pytest.approx(snr_db, abs=0.2)


def test_a_gain_within_one_group_is_less_sure_than_one_across_groups():
    right, before = np.arange(100) < 60, np.arange(100) < 50

    def measured(size):
        clips = tuple(Recording(Path(), "a", group=str(i // size)) for i in range(100))
        return gain(right, before, [Fold("1", (), clips)])

    apart, together = measured(1), measured(10)
    assert apart["gain"] == together["gain"] == pytest.approx(0.1)
    reach = 1.96 * (0.1 * 0.9 / 100) ** 0.5
    assert (apart["gain_low"], apart["gain_high"]) == pytest.approx(
        (0.1 - reach, 0.1 + reach), abs=0.015
    )
    assert together["gain_low"] == 0


def test_larger_samples_hold_the_smaller(birds):
    clips = read_clips(birds)
    assert set(sample(clips, 1, seed=3)) < set(sample(clips, 3, seed=3))
    assert list(Counter(clip.label for clip in sample(clips, 3, seed=3)).values()) == [3, 3, 3]


@pytest.mark.parametrize("name", ["NA", "01", "=1+1", "a, b"])
def test_a_table_is_updated_row_by_row(tmp_path, name):
    path, keys = tmp_path / "table.csv", ["data", "snr_db"]
    update_table(path, [{"data": name, "snr_db": s, "value": 1.0} for s in (np.inf, 0.0)], keys)
    table = update_table(path, [{"data": name, "snr_db": np.inf, "value": np.nan}], keys)
    assert table.fillna(-1).to_numpy().tolist() == [[name, np.inf, -1], [name, 0, 1]]
    assert "\n=" not in path.read_text()


def test_another_table_is_not_overwritten(tmp_path):
    (tmp_path / "table.csv").write_text("site,count\nwood,3\n")
    with pytest.raises(OutputError, match="another table"):
        update_table(tmp_path / "table.csv", [{"data": "a", "value": 1}], ["data"])
    assert (tmp_path / "table.csv").read_text() == "site,count\nwood,3\n"
