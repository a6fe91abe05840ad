import numpy as np
import pandas as pd
import pytest
import soundfile
from click.testing import CliRunner

from experiments import ablation, baselines, filter_order, learning_curve
from experiments.clips import read_clips


@pytest.fixture(scope="module")
def one_fold(birds, tmp_path_factory):
    rows = [(c.path, c.label, "1" if c.path.stem < "2" else "train") for c in read_clips(birds)]
    path = tmp_path_factory.mktemp("manifest") / "one_fold.csv"
    pd.DataFrame(rows, columns=["path", "label", "fold"]).to_csv(path, index=False)
    return path


def test_baselines_add_to_their_table(birds, one_fold, run):
    run(baselines, birds, "--only", "svm")
    table = run(baselines, one_fold, "--only", "knn", "--only", "birdhmm")
    assert list(table.method) == ["SVM", "k-NN", "birdhmm, birds"]
    assert list(table.clips) == [12, 6, 6]
    assert list(table.accuracy) == [1, 1, 1]


def test_the_plain_stack_finds_the_band_of_a_whistle(birds):
    pytest.importorskip("hmmlearn")
    from experiments.peers.plain_stack import energy_band

    low_hz, high_hz = energy_band([soundfile.read(birds / "Mid faller" / "0.wav")[0]])
    assert 3000 < low_hz < 3600 and 4100 < high_hz < 4700


def test_filter_order_is_measured_clean_and_drowned(one_fold, run, tmp_path):
    (tmp_path / "noise").mkdir()
    hiss = np.random.default_rng(0).normal(0, 0.1, 24_000)
    soundfile.write(tmp_path / "noise" / "hiss.wav", hiss, 24_000)
    options = ["--preset", "birds", "--order", 0, "--order", 4, "--snr-db", -60]
    table = run(filter_order, one_fold, "--interference", tmp_path / "noise", *options)
    accuracy = table.pivot(index="order", columns="snr_db", values="accuracy")
    assert list(accuracy[np.inf]) == [1, 1]
    assert (accuracy[-60] < 1).all()
    assert table.gain.iloc[-1] == pytest.approx(accuracy[-60][4] - accuracy[-60][0], abs=1e-3)


def test_interference_without_recordings_is_refused(birds, tmp_path):
    result = CliRunner().invoke(filter_order.main, [str(birds), "--interference", str(tmp_path)])
    assert result.exit_code == 2 and "no recordings" in result.output


def test_the_learning_curve_ends_where_the_data_does(one_fold, run):
    table = run(learning_curve, one_fold)
    assert list(table.recordings) == [1, 2]
    assert list(table.draws) == [2, 1]
    assert table.accuracy.iloc[-1] == 1


def test_ablation_compares_each_step_with_the_default(one_fold, run, monkeypatch):
    monkeypatch.setattr(ablation, "WITHOUT", {"Nothing": {}, "Back end": {"back_end": False}})
    table = run(ablation, one_fold)
    assert list(table.without) == ["Nothing", "Back end"]
    assert table.accuracy[0] == 1
    assert list(table.gain) == pytest.approx(list(table.accuracy - 1), abs=1e-3)
