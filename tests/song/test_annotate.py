"""`birdhmm annotate` and `Model.annotate`."""

import csv
import io
import shutil
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
import soundfile
import soxr

import birdhmm
from birdhmm.cli.program import run
from birdhmm.errors import AudioError, OutputError, SettingsError
from birdhmm.model.archive import write_archive
from birdhmm.span import Span
from tests.labels.flat import read_labels
from tests.song.singer import RATE, assert_same, sing, write_song

SAMPLES, SPANS = sing(100)
NAMES = {
    "csv": "annotations.csv",
    "audacity": "one.txt",
    "raven": "one.Table.1.selections.txt",
    "textgrid": "one.TextGrid",
}


@pytest.fixture(autouse=True)
def here(finch, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_archive("birdhmm.model", *finch.to_contents())
    write_song(tmp_path / "new" / "one.wav", 100, labelled=False)
    return tmp_path


def spans_of(rows):
    return [Span(float(row["start_s"]), float(row["end_s"]), row["label"]) for row in rows]


def test_the_table_is_all_that_is_printed(capsys):
    assert run(["annotate", "new", "--format", "csv"]) == 0
    out, err = capsys.readouterr()
    assert out.startswith("file,start_s,end_s,label\n") and not err
    assert_same(spans_of(csv.DictReader(io.StringIO(out))), SPANS)


@pytest.mark.parametrize("format", NAMES)
def test_saved_labels_read_back_and_are_what_is_printed(here, format, capsys):
    assert run(["annotate", "new", "--format", format, "--output", "labels"]) == 0
    assert not capsys.readouterr().out
    [saved] = (here / "labels").iterdir()
    assert saved.name == NAMES[format]
    assert_same(read_labels(saved), SPANS)
    assert run(["annotate", "new", "--format", format.upper()]) == 0
    assert capsys.readouterr().out == saved.read_text()


@pytest.mark.parametrize("format", NAMES)
def test_labels_saved_beside_recordings_train_a_model(here, format):
    for seed in range(3):
        write_song(here / "new" / f"{seed}.wav", seed, labelled=False)
    birdhmm.load().annotate("new", output="new", format=format)
    table = birdhmm.train("new", preset="syllables").annotate(SAMPLES, rate=RATE)
    assert_same(spans_of(table.to_dict("records")), SPANS)


@pytest.mark.parametrize("format", NAMES)
def test_a_label_file_is_never_replaced(here, format, capsys):
    write_song(here / "new" / "two.wav", 101, labelled=False)
    mine = here / "new" / NAMES[format]
    mine.write_text("my own work")
    status = run(["annotate", "new", "--format", format, "--output", "new"])
    assert mine.read_text() == "my own work"
    assert f"{mine.name} is there already" in capsys.readouterr().err
    if format == "csv":
        assert status == 2
    else:
        assert status == 1 and read_labels(mine.with_name(mine.name.replace("one", "two")))


def test_running_again_is_no_fault():
    assert [run(["annotate", "new", "--format=raven", "--output=out"]) for _ in range(2)] == [0, 0]


def test_recordings_of_one_name_get_a_file_each(here):
    names = ["day 1/a.wav", "day 2/a.wav", "day 2/a.flac", "b.1.wav", "b.2.wav"]
    songs = [write_song(here / "all" / name, i, labelled=False) for i, name in enumerate(names)]
    birdhmm.load().annotate("all", output="out", format="audacity")
    saved = ["day 1/a.txt", "day 2/a.wav.txt", "day 2/a.flac.txt", "b.1.txt", "b.2.txt"]
    for name, spans in zip(saved, songs, strict=True):
        assert_same(read_labels(here / "out" / name), spans)


def test_a_broken_recording_costs_only_itself(here, capsys):
    (here / "new" / "broken.wav").write_bytes(b"")
    assert run(["annotate", "new"]) == 1
    out, err = capsys.readouterr()
    assert len(out.splitlines()) == 1 + len(SPANS) and "broken.wav" in err
    assert len(birdhmm.load().annotate("new").attrs["problems"]) == 1
    with pytest.raises(AudioError):
        birdhmm.load().annotate("new/broken.wav", output="out")
    assert not (here / "out").exists()


def test_silence_gives_an_empty_table_file_and_plot(here):
    soundfile.write("quiet.wav", np.zeros(RATE), RATE)
    table = birdhmm.load().annotate("quiet.wav", output="out", format="textgrid", plot="quiet.png")
    assert table.empty and list(table) == ["file", "start_s", "end_s", "label"]
    assert read_labels("out/quiet.TextGrid") == []
    assert (here / "quiet.png").read_bytes().startswith(b"\x89PNG")


def test_a_low_sample_rate_is_mentioned_once(capsys):
    for name in ("low1.wav", "low2.wav"):
        soundfile.write(name, soxr.resample(SAMPLES, RATE, 8000), 8000)
    assert run(["annotate", "low1.wav", "low2.wav"]) == 0
    assert capsys.readouterr().err.count("8000 Hz lack the top") == 1


@pytest.mark.parametrize("layout", [np.ravel, np.asarray, np.transpose])
def test_the_plot_shows_every_label_as_text(finch, here, layout):
    labels = ("$x^$", "<b>", "=1", "ウ")
    odd = replace(finch, song=replace(finch.song, labels=labels), amounts={})
    table = birdhmm.Model(odd).annotate(layout(SAMPLES[None]), rate=RATE, plot="song.svg")
    texts = [node.text for node in ElementTree.parse("song.svg").findall(".//{*}text")]
    assert len(table) == len(SPANS)
    assert [text for text in texts if text in labels] == list(table.label)


def test_wrong_requests_are_refused_before_any_work(here, capsys):
    model = birdhmm.load()
    shutil.copy("new/one.wav", "new/two.wav")
    (here / "photo.png").write_bytes(b"mine")
    for options in ({"format": "praat"}, {"format": "raven"}):
        with pytest.raises(SettingsError, match="format"):
            model.annotate("new", **options)
    for options in ({"output": "photo.png"}, {"output": "out", "plot": "photo.png"}):
        with pytest.raises(OutputError, match=r"photo\.png"):
            model.annotate("new", **options)
    assert not (here / "out").exists()
    assert run(["annotate", "new", "--format", "raven"]) == 2
    assert "--output" in capsys.readouterr().err


def test_another_command_says_to_use_annotate(capsys):
    assert run(["recognize", "new"]) == 2
    assert "`annotate`" in capsys.readouterr().err
