from datetime import datetime

import guano
import numpy as np
import pytest
import soundfile

from birdhmm.audio import recording_start


def start(path):
    moment = recording_start(path)
    return moment and moment.isoformat()


def with_comment(path, comment):
    with soundfile.SoundFile(path, "w", 8000, 1) as file:
        file.comment = comment
        file.write(np.zeros(80))
    return path


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("20260501_053000.WAV", "2026-05-01T05:30:00"),
        ("242A2604603691DD_20250503_031300.WAV", "2025-05-03T03:13:00"),
        ("SM304290_0+1_20211001$120004.wav", "2021-10-01T12:00:04"),
        ("20191026T000000+1000_REC.flac", "2019-10-26T00:00:00+10:00"),
        ("[20191026T000000-0330]_REC.flac", "2019-10-26T00:00:00-03:30"),
        ("20191026T000000Z.flac", "2019-10-26T00:00:00+00:00"),
        ("20260501_053000-0100.wav", "2026-05-01T05:30:00"),
        ("20260501_053000T.WAV", None),
        ("20261301_053000.wav", None),
        ("XC259522.mp3", None),
    ],
)
def test_start_from_the_name(tmp_path, name, expected):
    assert start(tmp_path / name) == expected


@pytest.mark.parametrize("suffix", [".wav", ".flac"])
@pytest.mark.parametrize(
    ("zone", "offset"), [("UTC", "+00:00"), ("UTC+2", "+02:00"), ("UTC-3:30", "-03:30")]
)
def test_audiomoth_comment_beats_the_name(tmp_path, suffix, zone, offset):
    comment = f"Recorded at 10:00:00 28/05/2024 ({zone}) by AudioMoth"
    path = with_comment(tmp_path / f"20200101_000000{suffix}", comment)
    assert start(path) == "2024-05-28T10:00:00" + offset


def test_guano_beats_the_comment(tmp_path):
    path = with_comment(tmp_path / "a.wav", "Recorded at 10:00:00 28/05/2024 (UTC)")
    metadata = guano.GuanoFile()
    metadata["Timestamp"] = datetime.fromisoformat("2025-01-02T03:04:05.250000-07:00")
    chunk = bytes(metadata.serialize())
    path.write_bytes(path.read_bytes() + b"guan" + len(chunk).to_bytes(4, "little") + chunk)
    assert start(path) == "2025-01-02T03:04:05.250000-07:00"


def test_real_recorders(real_data):
    folder = real_data / "formats" / "audio"
    assert start(folder / "audiomoth_gps.wav") == "2024-05-28T10:00:00+00:00"
    assert start(folder / "S4A03895_20190522_060000.wav") == "2019-05-22T06:00:00"
    assert start(folder / "wav_float.wav") is None
