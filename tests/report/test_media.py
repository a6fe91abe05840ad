import base64
import io

import numpy as np
import pytest
import soundfile
from PIL import Image

from birdhmm.report.media import sound_uri, spectrogram_uri


def decoded(uri):
    return io.BytesIO(base64.b64decode(uri.partition(",")[2]))


def beep(rate, hz):
    """Two seconds of faint noise, with a tone from 0.4 to 0.6 s."""
    time = np.arange(2 * rate) / rate
    noise = np.random.default_rng(0).normal(0, 1e-4, len(time))
    return (noise + 0.01 * np.sin(2 * np.pi * hz * time) * (abs(time - 0.5) < 0.1)).astype("f4")


@pytest.mark.parametrize(("rate", "top_hz"), [(24000, 8000), (8000, 8000), (16000, 8000)])
def test_a_tone_is_drawn_at_its_time_and_frequency(rate, top_hz):
    image = Image.open(decoded(spectrogram_uri(beep(rate, 2000), rate, top_hz=top_hz)))
    down, across = np.nonzero(np.asarray(image) < 60)
    assert across.mean() / image.width == pytest.approx(0.25, abs=0.01)
    assert down.mean() / image.height == pytest.approx(0.75, abs=0.01)


@pytest.mark.parametrize(("rate", "hz"), [(24000, 10500), (48000, 15000)])
def test_a_faint_high_call_stays_audible(rate, hz):
    samples, found_rate = soundfile.read(decoded(sound_uri(beep(rate, hz), rate)))
    peak = np.abs(np.fft.rfft(samples)).argmax() * found_rate / len(samples)
    assert peak == pytest.approx(hz, abs=5) and 0.5 < np.abs(samples).max() < 1


def test_a_scrap_of_silence_is_blank():
    silence = np.zeros(3, "f4")
    assert (
        np.asarray(Image.open(decoded(spectrogram_uri(silence, 24000, top_hz=12000)))).min() > 250
    )
    assert decoded(sound_uri(silence, 24000)).read()
