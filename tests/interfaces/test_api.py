from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile

import birdhmm
from birdhmm.demo.synthetic import RATE, scene

SONGS = [(2.0, "Synthetic cooer"), (7.0, "Synthetic triller"), (12.0, "Synthetic cooer")]


def test_every_exported_name_exists():
    assert all(callable(getattr(birdhmm, name)) for name in birdhmm.__all__)
    assert not hasattr(birdhmm, "trian")


def test_unseen_clips_are_named_and_wind_is_not(model):
    table = model.recognize("unseen", top=2)
    assert list(table) == ["file", "rank", "species", "confidence", "accepted", "score"]
    assert table["rank"].tolist() == [1, 2] * 5
    accepted = table[table["accepted"]]
    assert dict(zip(accepted["file"], accepted["species"], strict=True)) == {
        str(Path("unseen", f"{name}.wav")): f"Synthetic {name}"
        for name in ("chirper", "cooer", "triller", "whistler")
    }


def test_an_array_gets_the_same_answer_as_its_file(model):
    samples, rate = soundfile.read("unseen/cooer.wav", dtype="int16")
    expected = model.recognize(Path("unseen/cooer.wav")).drop(columns="file")
    for array in (samples, np.stack([samples, samples], axis=1), samples.tolist()):
        found = model.recognize(np.asarray(array, "int16"), rate=rate).drop(columns="file")
        pd.testing.assert_frame_equal(found, expected)


@pytest.mark.parametrize("method", ["recognize", "detect"])
@pytest.mark.parametrize(
    ("source", "rate", "word"),
    [(np.zeros(99), None, "rate"), ([0.0, 0.1], None, "rate"), ("unseen", 8000, "array")],
)
def test_a_rate_belongs_to_an_array(model, method, source, rate, word):
    with pytest.raises(birdhmm.SettingsError, match=word):
        getattr(model, method)(source, rate=rate)


@pytest.mark.parametrize("method", ["recognize", "detect"])
def test_unusable_recordings_do_not_pass_unnoticed(model, method, caplog):
    Path("bad.wav").write_text("no audio")
    table = getattr(model, method)(["bad.wav", "unseen/cooer.wav"], jobs=1)
    [problem] = table.attrs["problems"]
    assert problem.startswith("bad.wav") and "bad.wav" in caplog.text
    assert set(table["file"]) == {str(Path("unseen/cooer.wav"))}
    with pytest.raises(birdhmm.AudioError, match=r"bad\.wav"):
        getattr(model, method)("bad.wav")
    with pytest.raises(birdhmm.DataError, match="empty"):
        getattr(model, method)("")


def test_detections_in_an_array_are_where_the_songs_are(model):
    samples = scene(SONGS, 16, np.random.default_rng(1))
    table = model.detect(samples, rate=RATE)
    assert table["species"].tolist() == [name for _, name in SONGS]
    np.testing.assert_allclose(table["start_s"], [start_s for start_s, _ in SONGS], atol=0.3)
    only = model.detect(samples, rate=RATE, species="synthetic_Triller")
    assert only["species"].tolist() == ["Synthetic triller"]
    with pytest.raises(birdhmm.SettingsError, match="did you mean 'Synthetic cooer'"):
        model.detect(samples, rate=RATE, species=["Synthetic coer"])


def test_detect_saves_a_survey_that_can_be_reviewed(model, studio):
    table = model.detect(studio / "card/20260501_050000.WAV", output="out", format=["raven"])
    assert len(pd.read_csv("out/detections.csv")) == len(table) > 0
    assert (table["timestamp"].dt.hour == 5).all()
    assert len(list(Path("out/raven").iterdir())) == 1
    assert "Synthetic" in birdhmm.review("out", per_species=1).read_text(encoding="utf-8")


def test_a_saved_model_is_the_trained_one_with_its_settings_and_bands():
    given = {"Cooer": (400, 2000), "triller": {"song": (3000, 6000)}}
    trained = birdhmm.train(bands=given, order=3, states=2, mixtures=2, seed=None)
    trained.save("copy.model")
    loaded = birdhmm.load("copy.model")
    assert loaded.species == ("cooer", "triller")
    assert (loaded.kind, loaded.settings.order, loaded.settings.states) == ("species", 3, 2)
    assert loaded.bands["cooer"] == (birdhmm.Band(400, 2000, "", "given"),)
    assert loaded.bands["triller"][0].signal == "song"
    pd.testing.assert_frame_equal(loaded.recognize("unseen"), trained.recognize("unseen"))


@pytest.mark.parametrize("band", [(2000, 400), 400, (1, 2, 3), (400, float("nan")), ()])
def test_an_impossible_band_is_refused(band):
    with pytest.raises(birdhmm.SettingsError, match="cooer"):
        birdhmm.train(bands={"cooer": band})


def test_export_to_hmmlearn(model):
    pytest.importorskip("hmmlearn")
    assert model.to_hmmlearn("synthetic cooer").n_components == model.settings.states


def test_the_wrong_method_names_the_right_ones(model):
    with pytest.raises(birdhmm.ModelError, match=r"recognize.*detect"):
        model.annotate("unseen")


def test_estimated_bands_hold_the_songs():
    bands = birdhmm.estimate_bands()
    assert 400 < bands.loc["cooer", "low_hz"] < 750 < bands.loc["cooer", "high_hz"] < 2000
    assert 3000 < bands.loc["triller", "low_hz"] < 4600 < bands.loc["triller", "high_hz"] < 6500
