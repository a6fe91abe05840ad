import logging
import shutil

import numpy as np
import pytest
import scipy.fft
import scipy.signal
import soundfile
import soxr
from sklearn.linear_model import LogisticRegression, Ridge

import birdhmm
from birdhmm.audio import ArrayReader
from birdhmm.band import Band
from birdhmm.demo.synthetic import RATE, SPECIES, clip, scene
from birdhmm.errors import AudioError, DataError, ModelError, SettingsError
from birdhmm.frontend.spectrum import mel_power
from birdhmm.logistic import fit_logistic
from birdhmm.model import back_end
from birdhmm.model.detection import SpeciesDetector
from birdhmm.model.settings import preset_settings
from birdhmm.model.species_model import SpeciesModel

CHIRPER, COOER, TRILLER, WHISTLER = SPECIES


def rng(seed=7):
    return np.random.default_rng(seed)


def write_clips(folder, counts, seed=1):
    random = rng(seed)
    for species, count in counts.items():
        (folder / species).mkdir(parents=True, exist_ok=True)
        for number in range(count):
            soundfile.write(folder / species / f"{number}.wav", clip(species, random), RATE)
    return folder


@pytest.fixture(scope="module")
def aviary(tmp_path_factory):
    return write_clips(tmp_path_factory.mktemp("aviary"), dict.fromkeys(SPECIES, 6))


@pytest.fixture(scope="module")
def model(aviary):
    return birdhmm.train(aviary, bands="auto")


def best(model, samples, rate=RATE):
    return model.recognize(samples, rate=rate, top=1).iloc[0]


def not_birds():
    time = np.arange(8 * RATE) / RATE
    white = rng().standard_normal(len(time))
    rumble = scipy.signal.lfilter([1], [1, -0.98], white)
    return {
        "silence": np.zeros(len(time)),
        "offset": np.full(len(time), 0.3),
        "white": 0.1 * white,
        "gusts": 0.01 * rumble * (1.05 + np.sin(2 * np.pi * 0.4 * time)) ** 2,
        "hissing gusts": 0.1 * white * (1.05 + np.sin(2 * np.pi * 0.7 * time)) ** 2,
        "hum": 0.2 * scipy.signal.sawtooth(2 * np.pi * 50 * time) + 0.001 * white,
        "tone": 0.3 * np.sin(2 * np.pi * 2500 * time),
        "tone in noise": 0.3 * np.sin(2 * np.pi * 750 * time) + 0.01 * white,
        "one sample": np.ones(1),
    }


@pytest.mark.parametrize("species", SPECIES)
def test_an_unseen_clip_is_recognized(model, species):
    answer = best(model, clip(species, rng()))
    assert (answer.species, answer.accepted) == (species, True)


@pytest.mark.parametrize("name", not_birds())
def test_what_is_no_bird_is_unknown_and_undetected(model, name):
    samples = not_birds()[name]
    table = model.recognize(samples, rate=RATE)
    assert not table.accepted.any()
    assert np.isfinite(table[["confidence", "score"]]).all(axis=None)
    assert model.detect(samples, rate=RATE).empty


def changes():
    hum = 0.05 * np.sin(2 * np.pi * 50 * np.arange(4 * RATE) / RATE)
    dither = rng().integers(-1, 2, 6 * RATE) / 32768
    return {
        "quiet": lambda x: (x * 1e-4, RATE),
        "integer scale": lambda x: (x * 32768, RATE),
        "resampled": lambda x: (soxr.resample(x, RATE, 44100), 44100),
        "offset": lambda x: (x + 0.3, RATE),
        "hum": lambda x: (x + hum, RATE),
        "silence around": lambda x: (np.pad(x, 9 * RATE + 77), RATE),
        "dither around": lambda x: (np.concatenate([dither, x, dither]), RATE),
        "one dead channel": lambda x: (np.column_stack([0 * x, x]), RATE),
    }


@pytest.mark.parametrize("name", changes())
@pytest.mark.parametrize("species", [COOER, TRILLER])
def test_how_a_clip_was_saved_does_not_matter(model, species, name):
    samples = clip(species, rng())
    plain, changed = best(model, samples), best(model, *changes()[name](samples))
    assert changed.species == plain.species
    assert changed.confidence == pytest.approx(plain.confidence, abs=0.05)


def test_a_species_above_the_recordings_bandwidth_is_left_out(model, caplog):
    narrow = soxr.resample(clip(WHISTLER, rng()), RATE, 8000)
    table = model.recognize(narrow, rate=8000, top=9)
    assert list(table.species) == [WHISTLER, COOER]
    assert "4000 Hz" in caplog.text
    with pytest.raises(AudioError, match="500 Hz"):
        model.recognize(narrow, rate=1000)


def test_detections_have_their_own_times_and_bands(model):
    songs = [(3.0, TRILLER), (12.0, COOER), (12.2, CHIRPER), (59.5, WHISTLER)]
    found = model.detect(scene(songs, 66, rng()), rate=RATE).sort_values("start_s")
    assert list(found.species) == [species for _, species in songs]
    np.testing.assert_allclose(found.start_s, [start for start, _ in songs], atol=0.2)
    np.testing.assert_allclose(found.end_s - found.start_s, 0.95, atol=0.3)
    trill = found.iloc[0]
    assert 3000 < trill.low_hz < 4400 < 4800 < trill.high_hz < 6200


def test_detections_do_not_depend_on_threads_or_blocks(model):
    samples = scene([(start, TRILLER) for start in (1, 58.7, 119.6)], 125, rng())
    detector, reader = SpeciesDetector(model.as_species()), ArrayReader(samples, RATE)
    expected = detector.find(reader, 1).spans
    assert len(expected) == 3
    assert detector.find(reader, 3).spans == expected
    whole = np.concatenate(list(reader.blocks()))
    reader.blocks = lambda: iter(np.split(whole, np.sort(rng().integers(0, len(whole), 50))))
    assert detector.find(reader, 2).spans == expected


def test_the_same_data_and_seed_give_the_same_model(model, aviary, tmp_path):
    model.save(tmp_path / "first")
    birdhmm.train(shutil.copytree(aviary, tmp_path / "copy"), bands="auto", jobs=1).save(
        tmp_path / "second"
    )
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()
    samples = clip(COOER, rng())
    assert best(birdhmm.load(tmp_path / "first"), samples).equals(best(model, samples))


def test_a_model_with_any_part_missing_or_misshapen_is_refused(model):
    header, arrays = model.as_species().to_contents()
    for name, array in arrays.items():
        for spoilt in (array[..., :-1], array * np.nan):
            with pytest.raises(ModelError):
                SpeciesModel.from_contents(header, arrays | {name: spoilt})
    for name in header.keys() - {"kind"}:
        with pytest.raises(ModelError):
            SpeciesModel.from_contents({key: header[key] for key in header.keys() - {name}}, arrays)


def test_one_species_alone(tmp_path):
    model = birdhmm.train(write_clips(tmp_path, {TRILLER: 6}), bands="auto")
    assert best(model, clip(TRILLER, rng())).accepted
    others = [clip(species, rng()) for species in (CHIRPER, COOER, WHISTLER)]
    assert not any(best(model, samples).accepted for samples in [*others, *not_birds().values()])


def test_very_unequal_amounts(tmp_path):
    model = birdhmm.train(write_clips(tmp_path, {TRILLER: 30, WHISTLER: 1}), bands="auto")
    assert best(model, clip(WHISTLER, rng())).species == WHISTLER


def test_too_little_to_calibrate_is_said(tmp_path, caplog):
    with caplog.at_level(logging.WARNING):
        model = birdhmm.train(write_clips(tmp_path, {TRILLER: 1, COOER: 1}), bands="auto")
    assert "calibrate" in caplog.text
    assert not model.as_species().calibrated
    assert best(model, clip(COOER, rng())).species == COOER
    assert not best(model, clip(CHIRPER, rng())).accepted


def test_signal_types_are_reported_as_one_species(tmp_path):
    write_clips(tmp_path, {CHIRPER: 4, COOER: 4, TRILLER: 4})
    (tmp_path / COOER).rename(tmp_path / CHIRPER / "calls")
    bands = {CHIRPER: (Band(5500, 9000, "song"), Band(500, 1700, "call"))}
    model = birdhmm.train(tmp_path, bands=bands)
    assert model.species == (CHIRPER, TRILLER)
    for kind in (CHIRPER, COOER):
        assert list(model.recognize(clip(kind, rng()), rate=RATE).species) == [CHIRPER, TRILLER]
    assert model.detect(clip(COOER, rng()), rate=RATE).high_hz.max() < 2000


def test_marked_spans_are_examples_and_the_rest_is_background(tmp_path):
    random = rng()
    for number in range(3):
        songs = [(1.0 + 3 * slot, (TRILLER, WHISTLER)[slot % 2]) for slot in range(8)]
        soundfile.write(tmp_path / f"{number}.wav", scene(songs, 25, random), RATE)
        marks = [f"{start - 0.2}\t{start + 1.3}\t{TRILLER}\n" for start, _ in songs[::2]]
        (tmp_path / f"{number}.txt").write_text("".join(marks))
    model = birdhmm.train(tmp_path, bands="auto")
    assert model.bands[TRILLER][0].low_hz > 3300
    found = model.detect(scene([(2, WHISTLER), (5, TRILLER)], 9, random), rate=RATE)
    assert len(found) == 1
    # The labeller left room around each song, and so do the detections.
    np.testing.assert_allclose(found[["start_s", "end_s"]].iloc[0], (4.8, 6.3), atol=0.2)


def test_a_species_with_nothing_to_hear_is_named(tmp_path):
    write_clips(tmp_path, {TRILLER: 2})
    (tmp_path / "Quiet").mkdir()
    soundfile.write(tmp_path / "Quiet" / "a.wav", np.zeros(RATE), RATE)
    with pytest.raises(DataError, match="Quiet"):
        birdhmm.train(tmp_path, bands="auto")


@pytest.mark.parametrize("preset", ["paper", "sounds", "words"])
def test_other_presets_learn_even_from_a_constant_or_tiny_clip(tmp_path, preset):
    write_clips(tmp_path, {TRILLER: 3, COOER: 3})
    for name, samples in {"Constant": np.full(RATE, 0.2), "Tiny": rng().random(50)}.items():
        (tmp_path / name).mkdir()
        soundfile.write(tmp_path / name / "a.wav", samples, RATE)
    model = birdhmm.train(tmp_path, bands="auto", preset=preset)
    table = model.recognize(tmp_path / COOER / "0.wav", top=4)
    assert table.species[0] == COOER
    assert np.isfinite(table[["confidence", "score"]]).all(axis=None)
    assert not best(model, np.zeros(RATE)).accepted


def test_the_paper_preset_scores_plain_mfccs_of_sosfilt_by_raw_likelihood(tmp_path):
    pytest.importorskip("hmmlearn")
    bands = {TRILLER: (3000, 6000), COOER: (500, 1500)}
    write_clips(tmp_path, dict.fromkeys(bands, 2))
    model = birdhmm.train(tmp_path, preset="paper", bands=bands, calibration_folds=0)
    samples = clip(TRILLER, rng()).astype(np.float32)
    for row in model.recognize(samples, rate=RATE).itertuples():
        sections = scipy.signal.butter(4, bands[row.species], "bandpass", fs=RATE, output="sos")
        power = mel_power(scipy.signal.sosfilt(sections, samples), model.settings.analysis)
        cepstra = scipy.fft.dct(np.log(np.maximum(power, 1e-8 * power.max())), norm="ortho")[:, :13]
        deltas = [
            scipy.signal.savgol_filter(cepstra, 9, degree, degree, axis=0, mode="nearest")
            / np.linalg.norm(scipy.signal.savgol_coeffs(9, degree, degree))
            for degree in (1, 2)
        ]
        expected = model.to_hmmlearn(row.species).score(np.hstack([cepstra, *deltas]))
        assert row.score == pytest.approx(expected / len(cepstra), rel=2e-3)


@pytest.mark.parametrize(
    "changes",
    [{"order": -1}, {"order": 25}, {"states": 2.5}, {"states": 64, "mixtures": 64}, {"oder": 2}],
)
def test_impossible_settings_are_refused(changes):
    with pytest.raises(SettingsError, match=r"order|states"):
        preset_settings("birds", **changes)


@pytest.mark.parametrize("examples", [8, 60])
def test_the_back_end_is_ridge_regression(examples):
    tallies = rng().random((examples, 3, 7), np.float32)
    targets, weights = rng(1).random((examples, 4)), rng(2).uniform(0.5, 2, examples)
    fitted = back_end.fit_back_end(tallies, targets, np.ones(targets.shape, bool), weights)
    inputs = back_end.embed(tallies)
    spread = np.cov(inputs.T, aweights=weights, ddof=0).trace()
    alpha = back_end.RIDGE * spread * np.sqrt(weights.sum() / 4) + back_end.LEAST_RIDGE
    expected = Ridge(alpha).fit(inputs, targets, weights).predict(inputs)
    np.testing.assert_allclose(fitted.scores(tallies), expected, atol=1e-3)


def test_logistic_regression_is_scikit_learns():
    inputs = rng().standard_normal((300, 3))
    targets = inputs @ [2, -1, 0] + rng(1).logistic(size=300) > 0.5
    oracle = LogisticRegression(C=0.5, tol=1e-8).fit(inputs, targets)
    fitted = fit_logistic(inputs, targets, stiffness=np.array([2, 2, 2, 0]))
    np.testing.assert_allclose(fitted, [*oracle.coef_[0], *oracle.intercept_], atol=1e-3)


def test_a_whistle_that_fills_its_clip_is_heard(tmp_path):
    def whistle(pitch_hz, random):
        phase = 2 * np.pi * pitch_hz * random.uniform(0.98, 1.02) * np.arange(RATE // 2) / RATE
        return 0.3 * np.sin(phase) + 0.003 * random.standard_normal(len(phase))

    random = rng()
    for name, pitch_hz in {"Low": 1500, "High": 4000}.items():
        (tmp_path / name).mkdir()
        for number in range(4):
            soundfile.write(tmp_path / name / f"{number}.wav", whistle(pitch_hz, random), RATE)
    model = birdhmm.train(tmp_path, bands="auto")
    assert [best(model, whistle(hz, random)).species for hz in (1500, 4000)] == ["Low", "High"]


def test_a_rare_bird_among_a_common_one_survives_the_sampling(tmp_path, monkeypatch):
    monkeypatch.setattr("birdhmm.model.material.MAX_SPECIES_S", 10.0)
    songs = [*((1.0 + 5 * slot, TRILLER) for slot in range(12)), (33.0, COOER)]
    soundfile.write(tmp_path / "a.wav", scene(songs, 60, rng()), RATE)
    (tmp_path / "a.txt").write_text("".join(f"{at}\t{at + 1}\t{name}\n" for at, name in songs))
    model = birdhmm.train(tmp_path, bands="auto")
    assert best(model, clip(COOER, rng())).species == COOER


def test_a_species_below_what_the_preset_hears_is_refused(tmp_path, aviary):
    soundfile.write(tmp_path / "a.wav", scene([], 5, rng()), RATE)
    (tmp_path / "a.txt").write_text("1\t2\tBittern\n\\\t100\t180\n")
    with pytest.raises(DataError, match=r"Bittern.*200 to"):
        birdhmm.train(tmp_path, bands="auto")
    with pytest.raises(SettingsError, match="below the 200 Hz"):
        birdhmm.train(aviary, bands={COOER: (100, 180)})


def test_a_song_is_not_also_given_to_the_bird_that_sings_next(model):
    songs = [(1.0 + 2 * turn, species) for turn, species in enumerate([*SPECIES, *SPECIES])]
    found = model.detect(scene(songs, 18, rng()), rate=RATE)
    assert list(found.species) == [species for _, species in songs]


def test_a_clip_gets_the_same_answer_alone_as_among_others(model, aviary):
    together = model.recognize(aviary, top=1)
    for row in together[::5].itertuples():
        alone = model.recognize(row.file, top=1).iloc[0]
        assert alone.species == row.species
        assert alone.score == pytest.approx(row.score, abs=2e-4)


@pytest.mark.parametrize("frame", range(100, 104))
def test_a_tick_is_learnt_whichever_frame_it_falls_on(tmp_path, frame):
    (tmp_path / "Ticker").mkdir()
    for number in range(2):
        samples = rng(number).normal(0, 0.001, 48_000)
        samples[240 * frame + 60 :][:120] += 0.06 * np.sin(np.arange(120)) * np.hanning(120)
        soundfile.write(tmp_path / "Ticker" / f"{number}.wav", samples, 24_000)
    assert birdhmm.train(tmp_path, bands="auto").species == ("Ticker",)
