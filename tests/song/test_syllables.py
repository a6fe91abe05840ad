"""From recordings and label files to a syllable model, and back to labels."""

import shutil
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
import scipy.io
import soundfile
import soxr

from birdhmm.audio import ArrayReader
from birdhmm.band import Band
from birdhmm.corpus import read_corpus
from birdhmm.errors import DataError, ModelError, SettingsError
from birdhmm.evaluation.song import evaluate_song
from birdhmm.labels import audacity
from birdhmm.model.archive import digest, read_archive, write_archive
from birdhmm.model.syllables import SyllableModel, syllable_settings
from birdhmm.span import Span
from tests.song.singer import RATE, assert_same, sing, write_song

SAMPLES, SPANS = sing(100)


def find(model, samples, rate=RATE):
    return model.find(ArrayReader(samples, rate, model.rate))


def relabel(path, spans):
    path.write_text(audacity.format_labels(spans))


def in_milliseconds(spans):
    return [Span(1000 * span.start_s, 1000 * span.end_s, span.label) for span in spans]


@pytest.fixture
def folder(song_folder, tmp_path):
    return shutil.copytree(song_folder, tmp_path / "songs")


def test_unseen_song_is_labelled(finch):
    assert_same(find(finch, SAMPLES), SPANS)
    assert [finch.amounts[label][0] for label in "abcA"] == [20, 40, 20, 20]
    assert finch.amounts["b"][1] == pytest.approx(40 * 0.09, rel=0.05)


@pytest.mark.parametrize("gain", [1e-4, -1, 3e4])
def test_gain_does_not_matter(finch, gain):
    assert find(finch, SAMPLES * gain) == find(finch, SAMPLES)


@pytest.mark.parametrize("rate", [16_000, 22_050, 44_100, 192_000])
def test_sample_rate_does_not_matter(finch, rate):
    found = find(finch, soxr.resample(SAMPLES, RATE, rate), rate)
    assert_same(found, find(finch, SAMPLES), within_s=0.0021)


@pytest.mark.parametrize("level", [0, 1e-5])
@pytest.mark.parametrize("seconds", [0.5011, 23])  # The song then lies across two chunks.
def test_added_silence_only_shifts_the_times(finch, level, seconds):
    padding = level * np.random.default_rng(0).normal(size=round(seconds * RATE))
    assert_same(find(finch, np.r_[padding, SAMPLES, padding]), SPANS, later_s=seconds)


def test_offset_and_hum_do_not_matter(finch):
    hum = 0.1 * np.sin(2 * np.pi * 60 * np.arange(len(SAMPLES)) / RATE)
    assert_same(find(finch, SAMPLES + hum + 0.2), SPANS)


@pytest.mark.parametrize("count", [1, 40, 5 * RATE])
@pytest.mark.parametrize("level", [0, 0.1])
def test_silence_and_noise_hold_no_syllables(finch, count, level):
    assert find(finch, level * np.random.default_rng(0).normal(size=count)) == []


def test_noise_that_swells_and_fades_holds_no_syllables(finch):
    swell = 1 + 0.7 * np.sin(np.arange(10 * RATE) / 8000)
    assert find(finch, swell * np.random.default_rng(0).normal(size=len(swell))) == []


def test_no_syllable_ends_after_the_recording(finch):
    count = round(SPANS[6].end_s * RATE) - 171
    assert find(finch, SAMPLES[:count])[6].end_s <= count / RATE


def test_features_do_not_depend_on_block_size(finch):
    samples = np.tile(SAMPLES, 5)
    whole = np.vstack(list(finch.front_end.features([samples])))
    in_blocks = np.vstack(list(finch.front_end.features(np.array_split(samples, 311))))
    np.testing.assert_array_equal(in_blocks, whole)
    assert len(whole) == np.ceil(len(samples) / finch.rate / 0.002)


def test_memory_does_not_grow_with_the_recording(finch):
    def peak_bytes(repeats):
        reader = ArrayReader(np.tile(SAMPLES, repeats), RATE, finch.rate)
        tracemalloc.start()
        assert len(finch.find(reader)) == repeats * len(SPANS)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak

    assert peak_bytes(100) < 1.2 * peak_bytes(33)


def test_song_with_digital_silence_between_syllables(train_on, tmp_path):
    for seed in range(4):
        write_song(tmp_path / f"{seed}.wav", seed, room=0)
    model, _ = train_on(tmp_path)
    assert_same(find(model, sing(100, room=0)[0]), SPANS)


def test_the_band_and_rate_rise_for_a_high_syllable(finch, train_on, tmp_path):
    text = ["a", "b", "high"] * 5
    for seed in range(4):
        write_song(tmp_path / f"{seed}.wav", seed, text)
    model, _ = train_on(tmp_path)
    assert finch.band.high_hz < 6000 and 12_000 < model.band.high_hz < model.rate / 2
    samples, spans = sing(100, text)
    assert_same(find(model, samples), spans)


def test_only_a_band_named_song_is_used(song_folder, train_on, finch):
    band = Band(500.0, 10_000.0, source="given")
    assert train_on(song_folder, {"Parus major": (band,)})[0].band == finch.band
    assert train_on(song_folder, {"Song": (band,)})[0].band == band
    with pytest.raises(SettingsError, match="high_hz"):
        train_on(song_folder, {"song": (Band(500, 1e6),)})


def test_evtaf_recordings_with_not_mat_labels(train_on, tmp_path):
    for seed in range(4):
        samples, spans = sing(seed)
        trigger = np.random.default_rng(seed).uniform(-0.9, 0.9, len(samples))
        (np.column_stack([samples, trigger]) * 32767).astype(">i2").tofile(
            tmp_path / f"b.{seed}.cbin"
        )
        (tmp_path / f"b.{seed}.rec").write_text(f"ADFREQ = {RATE}\nChans = 2\n")
        onsets, offsets = np.array([(s.start_s, s.end_s) for s in spans]).T * 1000
        labels = "".join(span.label for span in spans)
        fields = {"onsets": onsets, "offsets": offsets, "labels": labels, "Fs": RATE}
        scipy.io.savemat(tmp_path / f"b.{seed}.cbin.not.mat", fields)
    model, problems = train_on(tmp_path)
    assert not problems
    assert_same(find(model, SAMPLES), SPANS)


def test_untidy_files_do_not_spoil_the_model(folder, train_on, caplog):
    first, second, *rest = write_song(folder / "slips.wav", 7)
    slips = [replace(first, label="x", end_s=second.start_s + 0.003), second, *rest]
    relabel(folder / "slips.txt", [*slips, Span(0.05, 0.2, "noise"), Span(0.25, 0.25, "a")])
    write_song(folder / "forgotten.wav", 8)
    (folder / "forgotten.txt").write_text("")
    relabel(folder / "ms.txt", in_milliseconds(write_song(folder / "ms.wav", 9)))
    write_song(folder / "broken.wav", 10)
    (folder / "broken.wav").write_bytes(b"")

    model, problems = train_on(folder)
    assert model.labels == ("A", "a", "b", "c", "x")
    assert_same(find(model, SAMPLES), SPANS)
    assert "'x'" in caplog.text
    assert len(problems) == 2 and "broken.wav" in problems[0]
    assert "ms.txt" in problems[1] and "milliseconds" in problems[1]


def test_labels_all_in_milliseconds_name_the_file_and_cause(train_on, tmp_path):
    relabel(tmp_path / "song.txt", in_milliseconds(write_song(tmp_path / "song.wav", 0)))
    with pytest.raises(DataError, match=r"song\.txt.*milliseconds"):
        train_on(tmp_path)


def test_recordings_labelled_as_a_whole_are_refused(train_on, tmp_path):
    write_song(tmp_path / "Parus major" / "song.wav", 0, labelled=False)
    with pytest.raises(DataError, match="another preset"):
        train_on(tmp_path)


def test_too_many_types_are_refused(train_on, tmp_path):
    soundfile.write(tmp_path / "song.wav", SAMPLES, RATE)
    relabel(tmp_path / "song.txt", [Span(i / 99, (i + 0.8) / 99, f"s{i}") for i in range(200)])
    with pytest.raises(DataError, match="200 syllable types"):
        train_on(tmp_path)


@pytest.mark.parametrize(
    "changes", [{"states": 1}, {"order": 10**6}, {"mixtures": 2.5}, {"seed": "1"}, {"sates": 4}]
)
def test_impossible_settings_are_named(changes):
    with pytest.raises(SettingsError, match=next(iter(changes))):
        syllable_settings(**changes)


def test_threads_do_not_change_the_model(song_folder, train_on, finch):
    assert digest(*train_on(song_folder, threads=3)[0].to_contents()) == digest(
        *finch.to_contents()
    )


def test_a_model_survives_its_file(finch, tmp_path):
    write_archive(tmp_path / "m", *finch.to_contents())
    loaded = SyllableModel.from_contents(*read_archive(tmp_path / "m"))
    assert (loaded.band, loaded.amounts) == (finch.band, finch.amounts)
    assert find(loaded, SAMPLES) == find(finch, SAMPLES)


@pytest.mark.parametrize(
    "damage",
    [
        {"types": []},
        {"types": [["a", float("inf"), 1]]},
        {"settings": {"order": 10**9}},
        {"settings": None},
        {"band": {"low_hz": 0, "high_hz": 1e12, "source": ""}},
        {"band": {}},
    ],
)
def test_a_damaged_header_is_refused(finch, damage):
    header, arrays = finch.to_contents()
    with pytest.raises(ModelError):
        SyllableModel.from_contents(header | damage, arrays)


def test_evaluation_counts_a_slip_that_no_other_recording_can_teach(folder):
    first, *rest = write_song(folder / "slip.wav", 7)
    relabel(folder / "slip.txt", [replace(first, label="x"), *rest])
    relabel(folder / "ms.txt", in_milliseconds(write_song(folder / "ms.wav", 9)))
    recordings = read_corpus([folder], literal_labels=True).recordings
    result = evaluate_song(recordings, syllable_settings(), bands={}, threads=2)
    assert result.syllable_error == 1 / 120
    assert 0 < result.frame_error < 0.02 and 0 < result.boundary_error_s < 0.002
    assert len(result.problems) == 1
    assert "0.83%" in str(result) and "slip.wav" in str(result)
