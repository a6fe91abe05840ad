import librosa
import numpy as np
import pytest
import scipy.fft
import scipy.signal

from birdhmm.band import Band
from birdhmm.errors import SettingsError
from birdhmm.frontend.bands import energy_band
from birdhmm.frontend.cepstra import convolve_frames, cosine_basis, slope_kernels
from birdhmm.frontend.chunks import chunks
from birdhmm.frontend.prefilter import band_gains, filtered, power_gain
from birdhmm.frontend.spectrum import Analysis, mel_power

RATE = 24000
MEL = Analysis(RATE, 768, 240, 40, 200, 11500)


def white(seconds, seed=0):
    return np.random.default_rng(seed).standard_normal(seconds * RATE).astype(np.float32)


def test_mel_power_is_librosas():
    samples = white(2)
    filters = librosa.filters.mel(
        sr=RATE, n_fft=768, n_mels=40, fmin=200, fmax=11500, htk=True, norm=1
    )
    frames = librosa.util.frame(samples[480 - 264 :], frame_length=768, hop_length=240)
    spectra = np.abs(np.fft.rfft(frames.T * scipy.signal.get_window("hann", 768))) ** 2
    ours = mel_power(samples, MEL)
    assert len(ours) == 200
    np.testing.assert_allclose(ours[2 : 2 + len(spectra)], spectra @ filters.T, rtol=1e-3)


@pytest.mark.parametrize("count", [0, 1, 239, 240, 241])
def test_clips_shorter_than_a_frame(count):
    power = mel_power(white(1)[:count], MEL)
    assert len(power) == -(-count // 240)
    assert np.isfinite(power).all()


@pytest.mark.parametrize("order", [1, 2, 4, 12])
@pytest.mark.parametrize("band", [Band(2000, 5000), Band(0, 900), Band(6000, 12000)])
def test_gain_is_that_of_the_iir_filter(band, order):
    impulse = np.zeros(4096, np.float32)
    impulse[0] = 1
    measured = np.abs(np.fft.rfft(filtered(impulse, band, order, RATE))) ** 2
    gain = power_gain(np.fft.rfftfreq(4096, 1 / RATE), band, order, RATE)
    np.testing.assert_allclose(gain[1:-1], measured[1:-1], atol=1e-4)


@pytest.mark.parametrize("order", [1, 2, 4, 8])
def test_folded_filter_agrees_with_sosfilt_in_the_pass_band(order):
    samples, band = white(4), Band(2000, 6000)
    sections = scipy.signal.butter(order, (2000, 6000), "bandpass", fs=RATE, output="sos")
    expected = mel_power(scipy.signal.sosfilt(sections, samples), MEL)
    folded = mel_power(samples, MEL) * band_gains(band, order, MEL)
    passed = (MEL.centres_hz > 2200) & (MEL.centres_hz < 5600)
    error_db = 10 * np.log10(folded / expected)[2:-2, passed]
    assert np.abs(error_db).mean() < 0.25
    assert np.abs(error_db.mean(axis=0)).max() < 0.05


def test_cepstra_and_deltas_are_scipys():
    spectra = np.random.default_rng(0).random((50, 40), np.float32)
    shapes = convolve_frames(spectra, slope_kernels(4, 2), np.arange(50)) @ cosine_basis(40, 13)
    cepstra = scipy.fft.dct(spectra, norm="ortho")[:, :13]
    np.testing.assert_allclose(shapes[:, 0], cepstra, atol=1e-5)
    for degree in (1, 2):
        deltas = scipy.signal.savgol_filter(cepstra, 9, degree, degree, axis=0, mode="nearest")
        assert np.corrcoef(shapes[:, degree].ravel(), deltas.ravel())[0, 1] > 0.99999


def test_band_of_band_limited_noise():
    profile = mel_power(filtered(white(2), Band(3000, 5000), 12, RATE), MEL).sum(axis=0)
    low_hz, high_hz = energy_band(profile[None], MEL)
    assert 2700 < low_hz < 3100
    assert 4900 < high_hz < 5400


@pytest.mark.parametrize("seed", range(30))
def test_chunks_do_not_depend_on_block_sizes(seed):
    rng = np.random.default_rng(seed)
    stream = np.arange(rng.integers(0, 200))
    size, halo = rng.integers(1, 40), rng.integers(0, 50)
    blocks = np.split(stream, np.sort(rng.integers(0, len(stream) + 1, rng.integers(0, 9))))
    found = list(chunks(blocks, size=size, halo=halo))
    assert [chunk.start for chunk in found] == list(range(0, len(stream), size))
    for chunk in found:
        around = stream[max(chunk.start - halo, 0) : chunk.start + size + halo]
        assert chunk.samples.tolist() == around.tolist()
        assert chunk.samples[chunk.own].tolist() == stream[chunk.start :][:size].tolist()


def test_impossible_analysis_is_refused():
    with pytest.raises(SettingsError):
        Analysis(RATE, 1 << 30, 240, 40, 200, 11500)
