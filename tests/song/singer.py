"""A made-up finch: sweeps, a harmonic stack and a hiss, at known times, in a quiet room."""

import numpy as np
import soundfile

from birdhmm.labels import audacity
from birdhmm.span import Span

RATE = 32_000
# Seconds, the pitch at the start and at the end, and the number of harmonics (0 for a hiss).
TYPES = {
    "a": (0.06, 2000, 4000, 1),
    "b": (0.09, 900, 800, 5),
    "c": (0.04, 5000, 3000, 1),
    "A": (0.07, 0, 0, 0),
    "high": (0.05, 11_000, 13_000, 1),
}
TEXT = "abbcA" * 4


def sing(seed, text=TEXT, *, room=3e-4):
    rng = np.random.default_rng(seed)
    parts, spans, count = [np.zeros(RATE // 3)], [], RATE // 3
    for label in text:
        seconds, first_hz, last_hz, harmonics = TYPES[label]
        length = round(seconds * RATE * rng.uniform(0.9, 1.1))
        phase = np.cumsum(np.linspace(first_hz, last_hz, length)) * rng.uniform(0.98, 1.02) / RATE
        tones = [np.sin(2 * np.pi * k * phase) / k for k in range(1, harmonics + 1)]
        sound = sum(tones) if tones else np.convolve(rng.normal(size=length), [0.1] * 5, "same")
        fade = np.minimum(np.minimum(np.arange(length), np.arange(length)[::-1]) / 64, 1)
        gap = round(RATE * rng.uniform(0.02, 0.08))
        parts += [sound * fade * rng.uniform(0.05, 0.15), np.zeros(gap)]
        spans.append(Span(round(count / RATE, 6), round((count + length) / RATE, 6), label))
        count += length + gap
    clean = np.concatenate([*parts, parts[0]])
    return (clean + room * rng.normal(size=len(clean))).astype(np.float32), spans


def write_song(path, seed, text=TEXT, *, labelled=True, **options):
    samples, spans = sing(seed, text, **options)
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, samples, RATE)
    if labelled:
        path.with_suffix(".txt").write_text(audacity.format_labels(spans))
    return spans


def assert_same(found, spans, *, within_s=0.004, later_s=0.0):
    assert [span.label for span in found] == [span.label for span in spans]
    times = [[(span.start_s, span.end_s) for span in some] for some in (found, spans)]
    np.testing.assert_allclose(times[0], np.add(times[1], later_s), rtol=0, atol=within_s)
