import os
import struct
import sys

import av
import numpy as np
import pytest
import scipy.io.wavfile
import soundfile
import soxr

from birdhmm.audio import ArrayReader, AudioReader, read_excerpt
from birdhmm.errors import AudioError

RATE = 48_000


def sweep(seconds=3.0, rate=RATE):
    time = np.arange(round(seconds * rate)) / rate
    return (0.5 * np.sin(2 * np.pi * (500 * time + 1000 * time**2 / seconds))).astype(np.float32)


def samples(reader):
    return np.concatenate(list(reader.blocks()))


def saved(path, signal=None, rate=RATE, **options):
    signal = sweep() if signal is None else signal
    if path.suffix == ".m4a":
        with av.open(path, "w") as container:
            stream = container.add_stream("aac", rate=rate, layout="mono")
            frame = av.AudioFrame.from_ndarray(signal[None], format="flt", layout="mono")
            frame.rate, frame.pts = rate, 0
            container.mux(stream.encode(frame) + stream.encode(None))
    else:
        soundfile.write(path, signal, rate, **options)
    return path


def with_data_size(path, size, tail=b""):
    content = path.read_bytes()
    at = content.index(b"data") + 4
    path.write_bytes(content[:at] + struct.pack("<I", size) + content[at + 4 :] + tail)
    return path


FORMATS = [
    *[("a.wav", {"subtype": subtype}, 1e-4) for subtype in ("PCM_16", "PCM_24", "PCM_32")],
    *[("a.wav", {"subtype": subtype}, 1e-9) for subtype in ("FLOAT", "DOUBLE")],
    *[("a.wav", {"subtype": subtype}, 0.03) for subtype in ("PCM_U8", "IMA_ADPCM", "MS_ADPCM")],
    *[("a.WAV", {"format": form}, 1e-4) for form in ("WAVEX", "RF64")],
    *[(name, {}, 1e-4) for name in ("a.flac", "a.aiff", "a.w64", "a.caf")],
    *[(name, {}, 0.05) for name in ("a.mp3", "a.ogg", "a.m4a")],
    ("a.opus", {"format": "OGG", "subtype": "OPUS"}, 0.05),
]


@pytest.mark.parametrize(("name", "options", "error"), FORMATS)
def test_each_format_gives_the_signal_whole_and_in_excerpts(tmp_path, name, options, error):
    reader = AudioReader(saved(tmp_path / name, **options))
    found = samples(reader)
    assert (found.dtype, reader.rate, reader.channels) == (np.float32, RATE, 1)
    assert np.sqrt(np.mean((found[: 3 * RATE] - sweep()) ** 2)) < error
    assert reader.duration_s == pytest.approx(3, abs=0.09)
    assert reader.warnings == []
    # A seek in Microsoft's ADPCM is a few samples out.
    for start_s in (0.25,) if options.get("subtype") == "MS_ADPCM" else (0.25, 2.25):
        excerpt, rate = read_excerpt(tmp_path / name, start_s, start_s + 0.5)
        expected = found[round(start_s * rate) :][: rate // 2]
        np.testing.assert_allclose(excerpt, expected, atol=0.01)


def test_an_excerpt_is_cut_to_the_recording(tmp_path):
    path = saved(tmp_path / "a.flac")
    assert len(read_excerpt(path, -1, 0.5, 24_000)[0]) == 12_000
    assert len(read_excerpt(path, 2.5, 9)[0]) == RATE // 2
    with pytest.raises(AudioError):
        read_excerpt(path, 9, 10)


@pytest.mark.parametrize("rate", [8000, 22_050, 44_100, 384_000])
def test_resampling_in_blocks_equals_resampling_at_once(tmp_path, rate):
    signal = sweep(200_001 / rate, rate)
    reader = AudioReader(saved(tmp_path / "a.wav", signal, rate, subtype="FLOAT"), 24_000)
    found = samples(reader)
    np.testing.assert_allclose(found, soxr.resample(signal, rate, 24_000), atol=1e-6)
    assert (reader.source_rate, reader.duration_s) == (rate, 200_001 / rate)
    np.testing.assert_array_equal(samples(reader), found)


def test_lossless_containers_and_arrays_give_identical_samples(tmp_path):
    stereo = np.random.default_rng(0).integers(-9000, 9000, (150_000, 2), dtype=np.int16)
    expected = samples(ArrayReader(stereo, RATE, 24_000))
    for name in ("a.wav", "a.flac", "a.aiff"):
        found = samples(AudioReader(saved(tmp_path / name, stereo), 24_000))
        np.testing.assert_array_equal(found, expected)
    np.testing.assert_array_equal(samples(ArrayReader(stereo.T / 32768, RATE, 24_000)), expected)


@pytest.mark.parametrize(
    ("name", "gains"),
    [
        ("a.wav", [1, 1]),
        ("a.wav", [1, -1]),
        ("a.wav", [0, 1, -1, 0.5]),
        ("a.wav", [1, -1] * 6),
        ("a.flac", [1, -1] * 4),
        ("a.ogg", [1] * 8),
    ],
)
def test_mixing_never_cancels(tmp_path, name, gains):
    reader = AudioReader(saved(tmp_path / name, np.outer(sweep(1), gains)))
    assert samples(reader).std() == pytest.approx(sweep(1).std() * np.abs(gains).mean(), rel=0.05)
    assert reader.channels == len(gains)


def test_channels_count_from_one(tmp_path):
    path = saved(tmp_path / "a.wav", np.outer(sweep(), [0, 1]), subtype="FLOAT")
    np.testing.assert_array_equal(samples(AudioReader(path, channel=2)), sweep())
    for channel in (0, 3):
        with pytest.raises(AudioError, match=f"no channel {channel}"):
            AudioReader(path, channel=channel)


@pytest.mark.parametrize("gain", [1e-9, 32768.0])
def test_float_gain_passes_through(tmp_path, gain):
    reader = AudioReader(saved(tmp_path / "a.wav", sweep() * gain, subtype="FLOAT"))
    np.testing.assert_array_equal(samples(reader), sweep() * gain)
    assert reader.warnings == []


def test_samples_that_are_not_numbers_become_silence(tmp_path):
    signal = sweep()
    signal[[5, 6, 100_000]] = np.nan, np.inf, -np.inf
    reader = AudioReader(saved(tmp_path / "a.wav", signal, subtype="FLOAT"))
    np.testing.assert_array_equal(samples(reader), np.nan_to_num(signal, posinf=0, neginf=0))
    assert len(reader.warnings) == 1


@pytest.mark.parametrize("size", [0, 1000, 10**9])
@pytest.mark.parametrize("signal", [sweep(), np.zeros(3 * RATE)], ids=["sound", "zeros"])
def test_a_wav_header_is_not_trusted(tmp_path, size, signal):
    reader = AudioReader(with_data_size(saved(tmp_path / "a.wav", signal), size))
    np.testing.assert_allclose(samples(reader), signal, atol=1e-4)
    assert len(reader.warnings) == 1
    assert len(read_excerpt(tmp_path / "a.wav", 2, 2.5)[0]) == RATE // 2


@pytest.mark.parametrize("tail", [b"guan\x04\0\0\0abcd", b"TAG" + bytes(125), b"\0"])
def test_what_follows_the_audio_is_not_audio(tmp_path, tail):
    reader = AudioReader(with_data_size(saved(tmp_path / "a.wav"), 6 * RATE, tail))
    assert len(samples(reader)) == 3 * RATE
    assert reader.warnings == []


@pytest.mark.parametrize("name", ["a.wav", "a.flac", "a.aiff", "a.mp3"])
def test_a_cut_file_gives_what_is_there_quietly(tmp_path, capfd, name):
    path = saved(tmp_path / name)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3 | 1])
    reader = AudioReader(path)
    found = samples(reader)
    assert 1.5 < reader.duration_s < 2.5
    np.testing.assert_allclose(found[1000:RATE], sweep()[1000:RATE], atol=0.05)
    assert "cut" in reader.warnings[0]
    assert capfd.readouterr() == ("", "")


def test_damage_inside_a_flac_keeps_later_times_true(tmp_path):
    path = saved(tmp_path / "a.flac")
    content = bytearray(path.read_bytes())
    content[len(content) // 3 : len(content) // 2] = bytes(len(content) // 2 - len(content) // 3)
    path.write_bytes(content)
    reader = AudioReader(path)
    np.testing.assert_allclose(samples(reader)[2 * RATE :], sweep()[2 * RATE :], atol=1e-4)
    assert "damaged" in reader.warnings[0]


def test_damage_inside_an_ogg_keeps_later_times_true(tmp_path):
    noise = np.random.default_rng(0).normal(0, 0.1, 5 * RATE)
    path = saved(tmp_path / "a.ogg", noise)
    whole, content = samples(AudioReader(path)), bytearray(path.read_bytes())
    content[len(content) // 3 : len(content) // 3 + 5000] = bytes(5000)
    path.write_bytes(content)
    reader = AudioReader(path)
    np.testing.assert_allclose(samples(reader)[4 * RATE :], whole[4 * RATE :], atol=1e-4)
    assert ["damaged" in warning for warning in reader.warnings] == [True]


def test_an_mp3_that_states_no_length_is_not_called_cut(tmp_path):
    quiet_then_loud = np.r_[np.zeros(RATE), np.random.default_rng(0).normal(0, 0.1, 2 * RATE)]
    path = saved(tmp_path / "a.mp3", quiet_then_loud)
    content = path.read_bytes()
    path.write_bytes(content[content.index(b"\xff\xfb", 100) :])
    reader = AudioReader(path)
    assert len(samples(reader)) / RATE == pytest.approx(3, abs=0.1)
    assert reader.warnings == []


def test_python_integers_saved_by_scipy(tmp_path):
    stereo = np.random.default_rng(0).integers(-9000, 9000, (70_000, 2))
    scipy.io.wavfile.write(tmp_path / "a.wav", RATE, stereo)
    found = samples(AudioReader(tmp_path / "a.wav", channel=2))
    np.testing.assert_array_equal(found, stereo[:, 1] / 2**31)


@pytest.mark.parametrize("name", ["a.wav", "a.flac", "a.mp3", "a.aiff"])
def test_tags_that_are_not_utf8_do_no_harm(tmp_path, name):
    path = tmp_path / name
    with soundfile.SoundFile(path, "w", RATE, 1) as file:
        file.artist = "M??ller"
        file.write(sweep(1))
    path.write_bytes(path.read_bytes().replace(b"M??ller", b"M\xfc\xffller"))
    assert len(samples(AudioReader(path))) == RATE


def test_joined_files_may_change_rate_and_layout(tmp_path):
    first = saved(tmp_path / "1.mp3", sweep(2, 44_100), 44_100).read_bytes()
    second = saved(tmp_path / "2.mp3", np.outer(sweep(2, 32_000), [1, 1]), 32_000).read_bytes()
    (tmp_path / "a.mp3").write_bytes(first + second)
    reader = AudioReader(tmp_path / "a.mp3", 24_000)
    assert len(samples(reader)) / 24_000 == pytest.approx(4, abs=0.2)
    assert reader.duration_s == pytest.approx(4, abs=0.2)


def test_a_file_without_audio_is_named_with_the_cause(tmp_path, capfd):
    (tmp_path / "empty.wav").touch()
    (tmp_path / "text.wav").write_text("not audio\n" * 50)
    (tmp_path / "zeros.wav").write_bytes(bytes(50_000))
    (tmp_path / "folder.wav").mkdir()
    saved(tmp_path / "header.wav", np.zeros(0))
    saved(tmp_path / "header.aiff", np.zeros(0))
    saved(tmp_path / "slow.wav", np.zeros(100), 1)
    saved(tmp_path / "swapped.wav", endian="BIG")
    plain = saved(tmp_path / "plain.wav").read_bytes()
    (tmp_path / "packed.w4v").write_bytes(plain[:20] + b"AW" + plain[22:])
    causes = {
        "swapped.wav": "big-endian",
        "packed.w4v": "convert it",
        "empty.wav": "empty",
        "text.wav": "not audio",
        "zeros.wav": "not audio",
        "folder.wav": "not a file",
        "header.wav": "no samples",
        "header.aiff": "no samples",
        "slow.wav": "sample rate",
        "missing.wav": "No such file",
    }
    for name, cause in causes.items():
        with pytest.raises(AudioError, match=f"{name}: .*{cause}"):
            AudioReader(tmp_path / name)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    "playlist",
    [
        "ffconcat version 1.0\nfile real.mp3\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXTINF:3,\nreal.mp3\n#EXT-X-ENDLIST\n",
    ],
)
@pytest.mark.parametrize("name", ["list.wav", "list.m3u8"])
def test_a_playlist_opens_no_other_file(tmp_path, playlist, name):
    saved(tmp_path / "real.mp3")
    (tmp_path / name).write_text(playlist)
    with pytest.raises(AudioError):
        AudioReader(tmp_path / name)


@pytest.mark.skipif(os.name == "nt", reason="Windows does not allow these names")
@pytest.mark.parametrize("name", ["concat:a|b.flac", "鳥, [1] %d?#.flac", "-.flac", "mp3.wav"])
def test_any_name_is_just_a_local_file(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    saved(tmp_path / "x.flac").rename(name)
    assert len(samples(AudioReader(name))) == 3 * RATE


@pytest.mark.skipif(sys.platform != "linux", reason="other systems insist on Unicode names")
def test_a_name_that_is_not_utf8_opens(tmp_path):
    path = saved(tmp_path / "a.flac").rename(tmp_path / os.fsdecode(b"M\xfcller.flac"))
    assert len(samples(AudioReader(path))) == 3 * RATE


def test_cbin_is_the_first_channel_at_the_rate_in_its_rec_file(tmp_path):
    song = np.arange(-16_000, 16_000)
    np.column_stack([song, song * 0 + 999]).astype(">i2").tofile(tmp_path / "a.138.cbin")
    with pytest.raises(AudioError, match=r"a\.138\.rec"):
        AudioReader(tmp_path / "a.138.cbin")
    (tmp_path / "a.138.rec").write_bytes(
        b"File created\r\nADFREQ =  3.2000000e+04\r\nChans = 2\r\n"
    )
    reader = AudioReader(tmp_path / "a.138.cbin")
    np.testing.assert_array_equal(samples(reader), song / 32768)
    assert (reader.rate, reader.duration_s, reader.warnings) == (32_000, 1, [])


def test_arrays_of_any_type_are_left_unchanged():
    assert samples(ArrayReader(np.array([0, 128, 192], np.uint8), RATE)).tolist() == [-1, 0, 0.5]
    stereo = np.outer(sweep(), [1, 1]).astype(np.float32)
    samples(ArrayReader(stereo, RATE))
    np.testing.assert_array_equal(stereo[:, 0], sweep())


@pytest.mark.parametrize("array", [[], np.zeros((0, 2)), np.zeros((2, 2, 2)), ["a"], [1j], 1.0])
def test_arrays_that_are_not_audio_are_refused(array):
    with pytest.raises(AudioError):
        ArrayReader(array, RATE)


def test_real_files_read_to_their_true_end(real_data):
    lengths = {"XC259522-25.3s.mp3": 25.34, "13742.mp3": 2.01, "has-tags.m4a": 3.69}
    for path in (real_data / "formats" / "audio").iterdir():
        reader = AudioReader(path, 24_000)
        expected = lengths.get(path.name) or soundfile.info(path).duration
        assert len(samples(reader)) / 24_000 == pytest.approx(expected, abs=0.01), path
        assert reader.warnings == []
