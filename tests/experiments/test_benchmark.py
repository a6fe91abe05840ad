import os
import subprocess
import sys

import pytest

from experiments import benchmark
from experiments.speed.inputs import Inputs, duration_s
from experiments.speed.process import Usage, run_timed
from experiments.speed.rows import ROWS


def test_every_link_names_a_row_and_models_come_first():
    names = list(ROWS)
    for place, row in enumerate(ROWS.values()):
        assert {row.peer, row.base, row.floor} <= {None, *names}
        assert row.needs in [None, *names[:place]]


def test_ratios_come_from_medians():
    runs = {
        "detect-1h": [Usage(2, 100), Usage(9, 200), Usage(1, 100)],
        "birdnet-1h": [Usage(30, 500)],
        "floor-wav-1h": [Usage(0.5, 50)],
        "detect-10h": [Usage(16, 400)],
    }
    table = benchmark.summarize(runs, {"wav_1h": 3600}).set_index("row")
    figures = ["seconds", "peak_mb", "times_real_time", "times_faster", "times_floor", "met"]
    assert list(table.loc["detect-1h", figures]) == [2, 200, 1800, 15, 4, "yes"]
    figures = ["times_base_time", "times_base_memory", "met"]
    assert list(table.loc["detect-10h", figures]) == [8, 2, "no"]


def test_memory_is_summed_over_a_process_and_its_child(tmp_path):
    hold = "held = b'x' * 100_000_000"
    child = f"import time; {hold}; time.sleep(0.5)"
    parent = f"import subprocess, sys; {hold}; subprocess.run([sys.executable, '-c', {child!r}])"
    assert 200 < run_timed([sys.executable, "-c", parent], tmp_path, os.environ).peak_mb < 300


def test_a_failure_is_not_timed(tmp_path):
    with pytest.raises(subprocess.CalledProcessError):
        run_timed([sys.executable, "-c", "raise SystemExit(1)"], tmp_path, os.environ)


def test_inputs_have_their_stated_size(birds, tmp_path):
    inputs = Inputs(birds, birds / "Low riser" / "0.wav", None, tmp_path, scale=0.002)
    assert duration_s(inputs.folder("flac_1h")) == pytest.approx(7.2)
    assert duration_s(inputs.folder("files_5000")) == 10
    assert 72 <= duration_s(inputs.folder("clips_10h")) < 74


def test_a_row_is_repeated(birds, run):
    table = run(benchmark, birds, "--only", "help", "--repeats", 2)
    assert table[["row", "runs"]].to_numpy().tolist() == [["help", 2]]
