import errno
import json
import os
import re
import shutil
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import soundfile

import birdhmm
from birdhmm.demo.synthetic import RATE, scene

ODD_NAME = '=1+1,"$\\nope$" <b> 鳥'


def test_the_formats_of_recognize_agree(cli):
    ran = cli("recognize", "unseen", "--format", "csv", "--top", 2)
    assert (ran.status, ran.err) == (0, "")
    assert ran.out.startswith("file,rank,species,confidence,accepted,score\n")
    objects = json.loads(cli("recognize", "unseen", "--format", "json", "--top", 2).out)
    assert len(objects) == 10
    for row, fields in zip(ran.rows, objects, strict=True):
        assert row == {k: v if isinstance(v, str) else json.dumps(v) for k, v in fields.items()}
    table = cli("recognize", "unseen").out
    assert "cooer.wav: Synthetic cooer\n" in table and "wind.wav: unknown\n" in table
    assert cli("recognize", "unseen", "--format", "csv", "--top", 2, "--jobs", 1) == ran


@pytest.mark.parametrize("command", ["recognize", "detect"])
def test_exit_status_tells_some_failures_from_all(cli, command):
    Path("bad.wav").write_text("no audio")
    ran = cli(command, "bad.wav", "unseen/cooer.wav", "--format", "csv", "--jobs", 1)
    assert ran.status == 1 and "bad.wav" in ran.err
    assert ran.rows[0]["species"] == "Synthetic cooer"
    assert cli(command, "bad.wav").status == 2
    assert cli(command, "absent.wav").refused("absent.wav")
    assert cli(command, "unseen", "--model", "absent").refused("absent", "train")
    assert cli(command, "unseen", "--model", "bad.wav").refused("not a birdhmm model")
    assert cli(command).refused("PATH")


@pytest.mark.parametrize(
    "arguments",
    [
        ("recognize", "--top", 0),
        ("recognize", "--format", "xml"),
        ("recognize", "--plot", "unseen/cooer.wav"),
        ("detect", "--min-confidence", 50),
        ("detect", "--min-confidence", "nan"),
        ("detect", "--channel", 0),
        ("detect", "--species", "Dodo"),
        ("detect", "--format", "xml"),
    ],
)
def test_an_impossible_option_is_refused_in_one_line(cli, arguments):
    assert cli(*arguments, "unseen").refused(str(arguments[-1]))


@pytest.mark.parametrize("name", ["plot.png", "plot.pdf", "plot.SVG"])
def test_a_plot_replaces_only_a_plot_of_ours(cli, name):
    for _ in range(2):
        assert cli("recognize", "unseen/cooer.wav", "--plot", name).status == 0
    assert Path(name).suffix[1:].lower().encode() in Path(name).read_bytes()[:200].lower()
    Path(name).write_text("my photo")
    assert cli("recognize", "unseen/cooer.wav", "--plot", name).refused(name)
    assert Path(name).read_text() == "my photo"


def test_letters_that_no_font_has_are_mentioned_once(cli):
    file = shutil.copy("unseen/cooer.wav", "\U0010fffc\U0010fffd.wav")
    ran = cli("recognize", file, "--plot", "plot.png")
    [line] = ran.err.splitlines()
    assert ran.status == 0 and ".svg" in line


def test_names_stay_text_in_tables_plots_and_terminals(cli, monkeypatch):
    Path("data/cooer").rename(f"data/{ODD_NAME}")
    birdhmm.train(states=1, mixtures=2).save()
    file = shutil.copy("unseen/cooer.wav", "@\x1b[2J.wav")
    row = cli("recognize", file, "--format", "csv", "--plot", "plot.svg").rows[0]
    assert (row["file"], row["species"]) == (f"'{file}", f"'{ODD_NAME}")
    assert ODD_NAME in ElementTree.parse("plot.svg").getroot().itertext()
    assert json.loads(cli("recognize", file, "--format", "json").out)[0]["species"] == ODD_NAME
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    for format in ("table", "csv"):
        assert "@\\x1b[2J.wav" in cli("recognize", file, "--format", format).out
    assert cli("recognize", "\x1b[2J\n.wav").refused("\\x1b[2J\\n.wav")


def test_detect_can_be_limited_to_a_channel_or_a_species(cli):
    random = np.random.default_rng(2)
    left = scene([(2, "Synthetic cooer")], 9, random)
    right = scene([(6, "Synthetic whistler")], 9, random)
    soundfile.write("20260501_053000.wav", np.stack([left, right], axis=1), RATE)

    def found(*options):
        rows = cli("detect", "20260501_053000.wav", *options).rows
        assert all(row["timestamp"].startswith("2026-05-01T05:30:0") for row in rows)
        return [row["species"] for row in rows]

    assert found() == ["Synthetic cooer", "Synthetic whistler"]
    assert found("--channel", 2) == ["Synthetic whistler"]
    assert found("--species", "Synthetic cooer") == ["Synthetic cooer"]


def test_detect_saves_what_it_would_print_and_carries_on_later(cli):
    printed = cli("detect", "unseen/cooer.wav").out
    assert printed.startswith("file,start_s,end_s,low_hz,high_hz,species,confidence,timestamp\n")
    command = ("detect", "unseen/cooer.wav", "--output", "out", "--format", "raven")
    first = cli(*command, "--format", "birdnet")
    assert (first.status, first.out) == (0, "")
    assert Path("out/detections.csv").read_text() == printed
    assert Path("out/birdnet.csv").exists() and Path("out/raven").is_dir()
    assert "1 already done" in cli(*command).err
    assert Path(cli("review", "out").out.strip()).is_file()
    assert cli("review", "unseen").refused("unseen")


def test_the_demo_runs_to_the_end_and_replaces_nothing(cli):
    Path("birdhmm-demo").mkdir()
    Path("birdhmm-demo/birdhmm.model").write_text("mine")
    before = set(Path().iterdir())
    ran = cli("demo")
    assert (ran.status, ran.err) == (0, "")
    found, hidden = map(int, re.search(r"Found (\d+) songs where (\d+)", ran.out).groups())
    assert abs(found - hidden) <= 2
    assert set(Path().iterdir()) == before
    assert Path("birdhmm-demo/birdhmm.model").read_text() == "mine"
    assert all(
        Path("birdhmm-demo/run-2", f).is_file() for f in ("unseen.png", "survey/review.html")
    )


@pytest.mark.parametrize(
    "command", [("recognize", "unseen"), ("detect", "unseen"), ("train", "--mixtures", "1")]
)
def test_a_folder_that_cannot_be_read_is_a_failed_input(cli, monkeypatch, command):
    for folder in (Path("unseen"), next(Path("data").iterdir())):
        (folder / "locked").mkdir()
    scandir = os.scandir

    def guarded(path):  # File modes do not stop an administrator.
        if str(path).endswith("locked"):
            raise PermissionError(errno.EACCES, "Permission denied", path)
        return scandir(path)

    monkeypatch.setattr(os, "scandir", guarded)
    result = cli(*command)
    assert result.status == 1 and "locked" in result.err
    Path("data/locked").mkdir()
    assert cli("train").refused("locked", "Permission denied")
