"""Pictures and sound small enough to embed in a page by the hundred, as data URIs."""

import base64
import io

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from birdhmm.arrays import Floats

_WIDTH, _HEIGHT = 480, 220
_WINDOW_S = 0.016
_FEWEST_ROWS = 96  # Independent ones: a picture of low voices needs a longer window.
_MIN_RANGE_DB, _MAX_RANGE_DB = 25.0, 60.0


def spectrogram_uri(samples: Floats, rate: int, *, top_hz: float) -> str:
    """Dark on white with no margins: all of the time across, and 0 to `top_hz` upwards."""
    from PIL import Image

    window_s = max(_WINDOW_S, _FEWEST_ROWS / top_hz)
    darkness = spectrogram_darkness(samples, rate, top_hz=top_hz, window_s=window_s)
    image = Image.fromarray((255 * (1 - darkness[::-1])).astype(np.uint8))
    file = io.BytesIO()
    image.resize((_WIDTH, _HEIGHT), Image.Resampling.BILINEAR).save(file, "JPEG", quality=70)
    return _data_uri("image/jpeg", file)


def spectrogram_darkness(
    samples: Floats,
    rate: int,
    *,
    top_hz: float,
    window_s: float = _WINDOW_S,
    columns: int = _WIDTH,
) -> Floats:
    """From 0 to 1, with rows from 0 Hz to `top_hz` and at least `columns` columns."""
    size = round(window_s * rate)
    padded = np.pad(samples, (size // 2, size))
    columns = max(columns, 2 * len(samples) // size)  # Frames overlap, so no click falls between.
    starts = ((np.arange(columns) + 0.5) * len(samples) / columns).astype(int)
    frames = sliding_window_view(padded, size)[starts] * np.hanning(size).astype(np.float32)
    fft_size = 1 << size.bit_length()
    bins = round(top_hz / rate * fft_size)
    power = np.abs(np.fft.rfft(frames, fft_size)[:, :bins]) ** 2
    level_db = 10 * np.log10(power.T + 1e-14)

    # Toning down steady noise lets a faint call show beside wind or a stream.
    noise_db = np.percentile(level_db[:, ::8], 30, axis=1, keepdims=True)
    level_db -= 0.7 * np.maximum(noise_db - np.median(noise_db), 0)
    quiet_db, loud_db = np.percentile(level_db[:, ::4], [45, 99.95])
    white_db = max(quiet_db, loud_db - _MAX_RANGE_DB)
    darkness = np.clip((level_db - white_db) / max(loud_db - white_db, _MIN_RANGE_DB), 0, 1)
    return np.pad(darkness**1.3, ((0, bins - len(darkness)), (0, 0)))  # Above Nyquist.


def sound_uri(samples: Floats, rate: int) -> str:
    """MP3, which every browser plays, at an even volume. `rate` is 24, 32 or 48 kHz."""
    import av

    centred = samples - samples.mean()
    loud = (centred * (0.7 / max(np.abs(centred).max(), 1e-4))).astype(np.float32)
    frame = av.AudioFrame.from_ndarray(loud[None], format="fltp", layout="mono")
    frame.sample_rate = rate
    encoder = av.CodecContext.create("mp3", "w")
    assert isinstance(encoder, av.AudioCodecContext)
    encoder.sample_rate, encoder.layout, encoder.format = rate, "mono", "fltp"
    encoder.bit_rate = 2 * rate
    # The fastest search, and no low-pass filter: small birds sing near the top of the range.
    encoder.options = {"compression_level": "7", "cutoff": str(rate // 2)}
    file = io.BytesIO()
    file.writelines(map(bytes, [*encoder.encode(frame), *encoder.encode(None)]))
    return _data_uri("audio/mpeg", file)


def _data_uri(kind: str, file: io.BytesIO) -> str:
    return f"data:{kind};base64,{base64.b64encode(file.getvalue()).decode('ascii')}"
