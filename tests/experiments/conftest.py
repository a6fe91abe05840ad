import joblib
import numpy as np
import pandas as pd
import pytest
import soundfile
from click.testing import CliRunner
from scipy.signal import chirp

RATE = 24_000
SWEEPS_HZ = {"Low riser": (1000, 2000), "Mid faller": (4500, 3200), "High riser": (6000, 8000)}


@pytest.fixture(scope="session")
def birds(tmp_path_factory):
    """Three species that are easy to tell apart: a folder each, with no folds stated."""
    folder, random = tmp_path_factory.mktemp("data") / "birds", np.random.default_rng(0)
    time_s = np.arange(RATE // 5) / RATE
    for label, sweep_hz in SWEEPS_HZ.items():
        (folder / label).mkdir(parents=True)
        for number in range(4):
            start_hz, end_hz = np.multiply(sweep_hz, random.uniform(0.98, 1.02))
            note = 0.3 * chirp(time_s, start_hz, 0.2, end_hz) * np.hanning(len(time_s))
            song = np.tile(np.pad(note, RATE // 10), 4)
            noise = random.normal(0, 0.002, len(song))
            soundfile.write(folder / label / f"{number}.wav", song + noise, RATE)
    return folder


@pytest.fixture
def run(tmp_path):
    """Run a script in this process, and return its table."""

    def run_script(script, *arguments):
        with joblib.parallel_config(backend="sequential"):
            result = CliRunner().invoke(
                script.main, [*map(str, arguments), "--output", tmp_path], catch_exceptions=False
            )
        assert result.exit_code == 0, result.output
        name = script.__name__.split(".")[-1]
        assert (tmp_path / f"{name}.png").read_bytes().startswith(b"\x89PNG")
        return pd.read_csv(tmp_path / f"{name}.csv")

    return run_script
