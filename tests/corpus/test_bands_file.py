import pytest
import yaml

from birdhmm.band import Band
from birdhmm.corpus import format_bands, match_bands, read_bands
from birdhmm.errors import SettingsError

BAND = "{low_hz: 2500, high_hz: 7500}"
TIT = (Band(2500, 7500, source="bands.yaml"),)


@pytest.fixture
def read(tmp_path):
    def read_text(text):
        (tmp_path / "bands.yaml").write_bytes(text.encode())
        return read_bands(tmp_path / "bands.yaml")

    return read_text


@pytest.mark.parametrize(
    "text",
    [
        f"Parus major: {BAND}",
        f"\ufeff---\r\n# mine\r\nParus_major: {BAND}\r\n",
        "Parus major_Great Tit:\n  High_Hz: 7500,0\n  low hz: '2500 Hz'\n",
    ],
)
def test_bands_as_people_type_them(read, text):
    assert read(text) == {"Parus major": TIT}


def test_a_file_of_comments_lists_nothing(read):
    assert read("# none yet\n") == {}


def test_round_trip_keeps_names_as_text(read):
    names = ["no", "01", "1.0", "null", "a: b", "#x", "- y", "*z", "<<", "Mönch", "=1"]
    bands = dict.fromkeys(names, TIT)
    bands["Pica pica"] = (Band(1, 200, "song", "bands.yaml"), Band(3, 400, "call", "bands.yaml"))
    text = format_bands(bands, "How these\n\nwere measured")
    assert read(text) == bands
    assert text.startswith("# How these\n#\n# were measured\n")
    assert yaml.safe_load(text)["Pica pica"]["call"] == {"low_hz": 3, "high_hz": 400}
    assert read(f"no: {BAND}\n01: {BAND}") == {"no": TIT, "01": TIT}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("b: {low_hz: 7500, high_hz: 2500}", "reversed"),
        ("b: {low_hz: -1, high_hz: 2500}", "below 0"),
        ("b: {low_hz: 2.5, high_hz: 7.5}", "kHz"),
        ("b: {low_hz: 2.500, high_hz: 7500}", "thousands"),
        ("b: {low_hz: .nan, high_hz: 7500}", "plain number"),
        ("b: {low_hz: 2500, hihg_hz: 7500}", "unknown key 'hihg_hz'"),
        ("b: {song: {lo_hz: 2500, high_hz: 7500}}", "unknown key 'lo_hz'"),
        ("b: {low_hz: 1, low_hz: 2, high_hz: 7500}", "already"),
        ("b: {low_hz: 2500}", "both edges"),
        ("b: [2500, 7500]", "both edges"),
        (f"parus_major: {BAND}", "already on line 1"),
        (f"\tb: {BAND}", "spaces"),
    ],
)
def test_faults_are_named_with_file_and_line(read, line, message):
    with pytest.raises(SettingsError, match=rf"bands\.yaml, line 2: .*{message}"):
        read(f"Parus major: {BAND}\n{line}\n")


def test_limits(read):
    with pytest.raises(SettingsError, match="larger than the limit"):
        read("#" * 600_000)
    with pytest.raises(SettingsError, match="nested deeper"):
        read("a: " + "[" * 100_000)
    with pytest.raises(SettingsError, match="signal types"):
        read("a:\n" + "".join(f"  s{i}: {BAND}\n" for i in range(17)))


def test_aliases_work_but_cannot_multiply(read):
    assert read(f"a: &same {BAND}\nb: *same") == {"a": TIT, "b": TIT}
    levels = (f"n{i + 1}: &n{i + 1} {{x: *n{i}, y: *n{i}}}\n" for i in range(60))
    for text in (f"n0: &n0 {BAND}\n" + "".join(levels), "a: &a {song: *a}"):
        with pytest.raises(SettingsError, match="unknown key"):
            read(text)


def test_matching_ignores_spelling_and_points_out_slips(caplog):
    bands = {"Parus major": TIT, "Turdus merlua": TIT, "Corvus corone": TIT}
    found = match_bands(bands, ["parus_major", "Turdus merula", "Corvus corax"])
    assert found == {"parus_major": TIT}
    (warning,) = caplog.messages
    assert "Turdus merlua" in warning


def test_species_indented_under_another_name_are_pointed_out(read, caplog):
    assert match_bands(read(f"species:\n  Parus major: {BAND}"), ["Parus major"]) == {}
    assert "Parus major as a signal type of 'species'" in caplog.text
