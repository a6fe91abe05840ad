import hashlib
import json
import os
import pickle
import struct
import tracemalloc

import numpy as np
import pytest

from birdhmm.errors import ModelError, OutputError
from birdhmm.model.archive import (
    FORMAT_VERSION,
    check_model_target,
    digest,
    read_archive,
    write_archive,
)

HEADER = {"kind": "species", "names": ["Parus major", "ウグイス", "=1+1"], "order": 2}
ARRAYS = {
    "means": np.arange(24, dtype=np.float32).reshape(2, 3, 4),
    "columns": np.asfortranarray(np.arange(6.0).reshape(2, 3)),
    "big_endian": np.array([1, -2], ">i4"),
    "flags": np.array([True, False, True]),
    "number": np.array(0.5),
    "empty": np.zeros((0, 7)),
}


def by_hand(index, data=b"", version=1):
    """A file of format 1, built without the writer."""
    text = index if isinstance(index, bytes) else json.dumps(index).encode()
    sizes = struct.pack("<IQQ", version, len(text), 32 + len(text) + len(data) + 32)
    body = b"\x89birdhmm\r\n\x1a\n" + sizes + text + data
    return body + hashlib.sha256(body).digest()


@pytest.fixture
def saved(tmp_path):
    path = tmp_path / "new folder" / "birds.model"
    write_archive(path, HEADER, ARRAYS)
    return path


def test_contents_come_back(saved):
    header, arrays = read_archive(saved)
    assert header == HEADER
    assert arrays.keys() == ARRAYS.keys()
    for name, array in arrays.items():
        assert array.dtype == ARRAYS[name].dtype.newbyteorder("=")
        assert array.shape == ARRAYS[name].shape
        assert array.flags.writeable and array.flags.aligned
        np.testing.assert_array_equal(array, ARRAYS[name])


def test_format_1_opens(tmp_path):
    index = {"header": {"kind": "syllables"}, "arrays": [["a", "<f4", [1, 2]], ["b", "<i2", []]]}
    (tmp_path / "m").write_bytes(by_hand(index, struct.pack("<ffh", 1.5, -2, 7)))
    header, arrays = read_archive(tmp_path / "m")
    assert header == {"kind": "syllables"}
    assert {name: array.tolist() for name, array in arrays.items()} == {"a": [[1.5, -2]], "b": 7}


def test_the_same_contents_give_the_same_bytes_and_digest(saved, tmp_path):
    header, arrays = (dict(reversed(part.items())) for part in read_archive(saved))
    write_archive(tmp_path / "again", header, arrays)
    assert (tmp_path / "again").read_bytes() == saved.read_bytes()
    assert digest(header, arrays) == saved.read_bytes()[-32:].hex()
    assert digest(header, arrays | {"number": np.array(0.25)}) != digest(header, arrays)


def test_every_cut_and_every_changed_byte_is_noticed(saved):
    whole = saved.read_bytes()
    for place in range(len(whole)):
        saved.write_bytes(whole[:place])
        with pytest.raises(ModelError, match="cut short" if place else "empty"):
            read_archive(saved)
        saved.write_bytes(whole[:place] + bytes([whole[place] ^ 4]) + whole[place + 1 :])
        with pytest.raises(ModelError):
            read_archive(saved)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"RIFF....WAVEfmt ", "not a birdhmm model"),
        (pickle.dumps(HEADER), "not a birdhmm model"),
        (by_hand({}, version=FORMAT_VERSION + 1), "newer birdhmm"),
        (by_hand({"header": {}, "arrays": []}) + b"more", "damaged"),
        (by_hand({"header": [], "arrays": []}), "damaged"),
        (by_hand({"header": {}, "arrays": [["a", "|O", [1]]]}, bytes(8)), "damaged"),
        (by_hand({"header": {}, "arrays": [["a", "<f8", [10**6, 10**6]]]}), "damaged"),
        (by_hand({"header": {}, "arrays": [["a", "<f8", [0, 10**12]]]}), "damaged"),
        (by_hand({"header": {}, "arrays": [["a", "<f8", [-1]]]}, bytes(8)), "damaged"),
        (by_hand({"header": {}, "arrays": [["a", "<f8", [1.0]]]}, bytes(8)), "damaged"),
        (by_hand(b"[" * 100_000), "damaged"),
        (by_hand(b"[" + b"[]," * 2_000_000 + b"[]]"), "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_file_gets_one_line_and_takes_little_memory(tmp_path, content, message):
    path = tmp_path / "wrong.model"
    path.write_bytes(content)
    tracemalloc.start()
    with pytest.raises(ModelError, match=message) as raised:
        read_archive(path)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert "wrong.model" in str(raised.value) and "\n" not in str(raised.value)
    assert peak < 3_000_000


def test_a_missing_file_or_a_folder_is_named(tmp_path):
    with pytest.raises(ModelError, match=r"no model file .*absent.*birdhmm train"):
        read_archive(tmp_path / "absent")
    with pytest.raises(ModelError, match="not a birdhmm model"):
        read_archive(tmp_path)


def test_only_a_model_or_an_empty_file_is_replaced(saved, tmp_path):
    recording, link, empty = tmp_path / "recording.wav", tmp_path / "link", tmp_path / "empty"
    recording.write_bytes(b"RIFF")
    link.symlink_to(recording)
    empty.touch()
    for path in (recording, link, tmp_path):
        with pytest.raises(OutputError, match="not a birdhmm model"):
            write_archive(path, HEADER, ARRAYS)
    assert recording.read_bytes() == b"RIFF"
    for path in (saved, empty):
        write_archive(path, {"kind": "other"}, {})
        assert read_archive(path) == ({"kind": "other"}, {})


def test_a_place_that_cannot_be_written_is_found_beforehand(saved):
    with pytest.raises(OutputError, match="not a folder"):
        check_model_target(saved / "inside" / "m")


def test_a_full_disk_leaves_the_earlier_model(saved, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OutputError, match="No space left"):
        write_archive(saved, {}, {})
    assert read_archive(saved)[0] == HEADER
    assert list(saved.parent.iterdir()) == [saved]


def test_objects_are_never_written(tmp_path):
    with pytest.raises(TypeError, match="plain numbers"):
        write_archive(tmp_path / "m", {}, {"a": np.array([{}])})
    assert not list(tmp_path.iterdir())
