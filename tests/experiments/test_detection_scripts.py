import shutil

import numpy as np
import pytest
import soundfile

from experiments import confidence, marked_calls, soundscapes
from experiments.thresholds import compare


def test_calibration_error_is_the_gap_within_each_fifth():
    confidences = np.repeat([0.9, 0.1, 0.5, 0.3, 0.7], 10)
    right = np.tile(np.arange(10), 5) < np.repeat([9, 3, 5, 3, 4], 10)
    assert confidence.calibration_error(confidences, right) == pytest.approx((0.2 + 0.3) / 5)


def test_only_species_outside_the_data_count_as_untaught(birds, run, tmp_path):
    two = shutil.copytree(birds, tmp_path / "two", ignore=shutil.ignore_patterns("High*"))
    table = confidence.best_matches(two, birds)
    assert set(table.label[table.outcome == "Untaught species"]) == {"High riser"}
    assert (table.outcome == "Right").sum() == 8
    [row] = run(confidence, two).itertuples()
    assert row.accepted_right == 1 and np.isnan(row.untaught_accepted)


def test_marks_are_compared_step_by_step():
    true = marked_calls.steps([("a", 1.0, 2.0, "Owl"), ("a", 3.0, 4.0, "noise")])
    found = marked_calls.steps([("a", 1.6, 2.1, "Owl"), ("b", 1.0, 1.3, "Owl")])
    assert compare(true, found) == pytest.approx({"precision": 0.5, "recall": 0.4, "f1": 4 / 9})


def test_marked_songs_are_found(birds, run, tmp_path):
    random = np.random.default_rng(0)
    for number, part in enumerate(["train", "train", "train", "test"]):
        song, rate = soundfile.read(birds / "Mid faller" / f"{number}.wav")
        samples = np.tile(np.pad(song, 2 * rate), 3)
        (folder := tmp_path / "site" / part).mkdir(parents=True, exist_ok=True)
        soundfile.write(
            folder / f"{number}.wav", samples + random.normal(0, 0.002, len(samples)), rate
        )
        marks = (f"{2.1 + 5.6 * i}\t{3.5 + 5.6 * i}\tFaller\n" for i in range(3))
        (folder / f"{number}.txt").write_text("".join(marks))
    assert run(marked_calls, tmp_path / "site").f1[0] > 0.9


def test_clear_birds_are_found_in_their_scenes(birds, run):
    lowest = run(soundscapes, birds).iloc[0]
    assert lowest.recall > 0.8 and lowest.precision > 0.8 and lowest.false_alarms == 0
