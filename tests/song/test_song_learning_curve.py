import shutil

import pandas as pd
from click.testing import CliRunner

from experiments.song_learning_curve import main
from tests.song.singer import write_song


def test_each_amount_of_song_gets_a_row(song_folder, tmp_path):
    shutil.copytree(song_folder, tmp_path / "bird" / "train")
    write_song(tmp_path / "bird" / "test" / "new.wav", 100)
    options = ["--output", str(tmp_path), "--seconds=6", "--seconds=12", "--draws=1"]
    result = CliRunner().invoke(main, [str(tmp_path / "bird"), *options], catch_exceptions=False)
    assert result.exit_code == 0
    table = pd.read_csv(tmp_path / "song_learning_curve.csv")
    assert (abs(table.seconds - [6, 12]) < 1.6).all()
    assert (table.syllable_error == 0).all() and table.frame_error.between(0.0001, 0.02).all()
    assert (tmp_path / "song_learning_curve.png").stat().st_size
