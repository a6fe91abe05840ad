import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile

import birdhmm
from birdhmm.corpus import read_bands
from birdhmm.demo.synthetic import RATE, scene
from birdhmm.evaluation import cross_validation
from tests.song.singer import TEXT, write_song

SMALL = ("--states", 1, "--mixtures", 2)


def test_train_shows_its_data_and_skips_what_it_cannot_read(cli, studio):
    Path("data/cooer/bad.wav").write_text("no audio")
    Path("more.csv").write_text("path,label\nunseen/triller.wav,triller\n")
    ran = cli("train", "data", "more.csv", "--order", 4, "--model", "new/a.model", *SMALL)
    assert ran.status == 1 and ran.err.count("bad.wav") == 1
    assert re.search(r"cooer +3 +12\.0\ntriller +4 +16\.0", ran.out)
    info = cli("info", "new/a.model")
    assert info.status == 0 and "order=4" in info.out
    assert re.search(r"triller +4 +16\.0 +\d+ +\d+ +estimated", info.out)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["nowhere"], ["nowhere"]),
        (["--order", 1000], ["order", "1000"]),
        (["--order", "high"], ["--order", "train --help"]),
        (["--preset", "bird"], ["birds", "syllables"]),
        (["--topology", "round"], ["ergodic"]),
        (["--jobs", 0], ["--jobs"]),
        (["--bands", "absent.yaml"], ["absent.yaml"]),
        (["--bands", "high.yaml"], ["cooer", "Nyquist"]),
        (["--model", "high.yaml"], ["not a birdhmm model"]),
    ],
)
def test_train_refuses_in_one_line_before_reading_audio(cli, monkeypatch, arguments, words):
    monkeypatch.setattr("birdhmm.api.plan.read_material", None)
    Path("high.yaml").write_text("cooer: {low_hz: 500, high_hz: 90000}")
    before = Path("birdhmm.model").read_bytes()
    assert cli("train", *arguments).refused(*words)
    assert Path("birdhmm.model").read_bytes() == before


@pytest.mark.parametrize("files", [["empty.wav"], []])
def test_a_species_with_no_usable_audio_leaves_the_old_model(cli, files):
    Path("data/mute").mkdir()
    for name in files:
        Path("data/mute", name).touch()
    before = Path("birdhmm.model").read_bytes()
    ran = cli("train")
    assert ran.status == 2 and "mute" in ran.err.splitlines()[-1]
    assert Path("birdhmm.model").read_bytes() == before


def test_bands_replaces_its_own_file_but_never_an_edited_one(cli):
    file = Path("species_bands.yaml")
    printed = cli("bands").out
    for _ in range(2):
        assert cli("bands", "--output", file, "--plot", "bands.svg").status == 0
        assert file.read_text() == printed
        file.write_text(printed, newline="\r\n")
    assert list(read_bands(file)) == ["cooer", "triller"]
    assert ">triller<" in Path("bands.svg").read_text(encoding="utf-8")
    for edited in (printed.replace("low_hz: ", "low_hz: 1"), printed + "# mine\n", "a: b"):
        file.write_text(edited)
        assert cli("bands", "--output", file).refused("edited")
        assert file.read_text() == edited


def test_evaluation_keeps_test_audio_out_of_training_and_bands(cli, monkeypatch):
    text = re.sub(r"cooer: \{low_hz: \d+", "cooer: {low_hz: 333", cli("bands").out)
    Path("species_bands.yaml").write_text(text)
    calls, train_species = [], cross_validation.train_species

    def spy(material, settings, *, bands, threads):
        calls.append(({str(piece.recording.path) for piece in material.pieces}, bands))
        return train_species(material, settings, bands=bands, threads=threads)

    monkeypatch.setattr(cross_validation, "train_species", spy)
    result = birdhmm.evaluate(states=1, mixtures=2)
    assert result.accuracy == 1 and len(result.predictions) == 6
    for (heard, bands), (_, tested) in zip(calls, result.predictions.groupby("fold"), strict=True):
        assert len(heard) + len(tested) == 6 and heard.isdisjoint(tested["file"])
        assert {name: listed[0].low_hz for name, listed in bands.items()} == {"cooer": 333}


def test_the_report_shows_a_wrong_label_with_its_sound(cli, studio):
    rows = [
        f"{studio}/data/Synthetic {n}/{i}.wav,{n},train"
        for n in ("cooer", "triller")
        for i in range(4, 9)
    ]
    rows += ["data/cooer/1.wav,cooer,1", "data/triller/1.wav,triller,1", "<b>.wav,cooer,1"]
    shutil.copy("unseen/triller.wav", "<b>.wav")
    Path("list.csv").write_text("\n".join(["path,label,fold", *rows]))
    ran = cli("evaluate", "list.csv", "--report", "page.html", *SMALL)
    assert ran.status == 0 and re.search(r"Accuracy +66\.7%", ran.out)
    assert re.search(r"cooer +triller +1\n", ran.out)
    page = Path("page.html").read_text(encoding="utf-8")
    assert page.count("data:audio/mpeg") == page.count("data:image/jpeg") == 1
    assert "&lt;b&gt;.wav" in page and "<b>.wav" not in page and "://" not in page


@pytest.mark.parametrize(
    "arguments", [("evaluate", "--report"), ("bands", "--output"), ("bands", "--plot")]
)
@pytest.mark.parametrize("target", ["mine.png", "mine.png/new.png", "folder.png"])
def test_a_bad_target_is_refused_before_reading_audio(cli, monkeypatch, arguments, target):
    monkeypatch.setattr("birdhmm.api.plan.read_material", None)
    Path("mine.png").write_text("mine")
    Path("folder.png").mkdir()
    assert cli(*arguments, target).refused(target)
    assert Path("mine.png").read_text() == "mine"


def test_syllables_go_through_the_same_commands(cli):
    for seed in range(3):
        write_song(Path(f"songs/{seed}.wav"), seed)
    ran = cli("train", "songs", "--preset", "syllables")
    assert ran.status == 0 and re.search(r"\nb +24 ", ran.out)
    assert "4 syllable types" in cli("info").out
    assert birdhmm.load().annotate("songs/0.wav")["label"].sum() == TEXT
    assert cli("detect", "unseen").refused("annotate")
    assert re.search(
        r"Syllable error +0\.00%", cli("evaluate", "songs", "--preset", "syllables").out
    )
    assert cli("evaluate", "songs", "--preset", "syllables", "--report", "a.html").refused("report")


def test_marked_spans_and_the_time_between_them_are_tested():
    Path("marked").mkdir()
    for seed in range(2):
        songs = [(start_s, "Synthetic whistler") for start_s in (3, 8, 13)]
        soundfile.write(f"marked/{seed}.wav", scene(songs, 15, np.random.default_rng(seed)), RATE)
        labels = "".join(f"{start_s}\t{start_s + 1.1}\twhistler\n" for start_s, _ in songs)
        Path(f"marked/{seed}.txt").write_text(labels)
    result = birdhmm.evaluate("marked", states=1, mixtures=2)
    assert sorted(result.clips["start_s"]) == [2.5, 2.5, 7.5, 7.5, 12.5, 12.5]
    assert (len(result.noise), result.noise_accepted) == (6, 0)
    assert "Accuracy" not in str(result)  # One species cannot be confused with another.


def test_a_species_heard_in_one_group_only_counts_as_wrong(caplog):
    rows = [f"data/{n}/{i}.wav,{n},{i % 2}" for n in ("cooer", "triller") for i in (1, 2, 3)]
    Path("list.csv").write_text("\n".join(["path,label,group", *rows, "unseen/chirper.wav,rare,1"]))
    result = birdhmm.evaluate("list.csv", states=1, mixtures=2)
    assert result.accuracy == pytest.approx(6 / 7)
    assert result.species.loc["rare", "recall"] == 0 and "rare" in caplog.text
