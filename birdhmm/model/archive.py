"""The model file: a JSON header and plain numeric arrays, so that loading runs no code.

    magic | format version, length of the index, length of the file | index | arrays | SHA-256

The index is JSON: the caller's header, and each array's name, type and shape. Arrays follow in
that order, little-endian and uncompressed, so they can never be larger than the file.
"""

import hashlib
import json
import math
import os
import struct
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from birdhmm.errors import ModelError, OutputError
from birdhmm.files import PathLike, atomic_writer, check_writable

FORMAT_VERSION = 1

Contents = tuple[dict[str, Any], dict[str, NDArray[Any]]]

_MAGIC = b"\x89birdhmm\r\n\x1a\n"
_PREAMBLE = struct.Struct(f"<{len(_MAGIC)}sIQQ")
_CHECKSUM_BYTES = hashlib.sha256().digest_size
_MAX_INDEX_BYTES = 4 << 20  # Parsed JSON can take 30 times the room of its text.
_TYPES = ("|b1", "|i1", "|u1", "<i2", "<u2", "<i4", "<u4", "<i8", "<u8", "<f2", "<f4", "<f8")


def write_archive(
    path: PathLike, header: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]
) -> None:
    """Write a model file whole or not at all. The same contents give the same bytes."""
    check_model_target(path)
    body = _encode(header, arrays)
    with atomic_writer(path) as file:
        file.write(body)
        file.write(hashlib.sha256(body).digest())


def read_archive(path: PathLike) -> Contents:
    """The header and arrays of a model file. Raises ModelError if it is not a sound one."""
    data = memoryview(_read_whole(path))
    body, checksum = data[:-_CHECKSUM_BYTES], data[-_CHECKSUM_BYTES:]
    if hashlib.sha256(body).digest() != checksum:
        raise _damaged(path, "damaged")
    try:
        return _decode(body)
    except (KeyError, TypeError, ValueError, RecursionError) as error:
        raise _damaged(path, "damaged") from error


def check_model_target(path: PathLike) -> None:
    """Raise OutputError unless a model can be written there, replacing at most another model."""
    target = Path(path)
    try:
        if target.exists() and not (target.is_file() and _begins_as_model(target)):
            raise OutputError(
                f"{path} is there already and is not a birdhmm model: choose another name for"
                " the model file"
            )
    except OSError as error:
        raise OutputError(f"cannot write {path}: {error.strerror}") from error
    check_writable(path)


def digest(header: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]) -> str:
    """Identifies a model by its contents: the checksum that its file ends with, in hex."""
    return hashlib.sha256(_encode(header, arrays)).hexdigest()


def _begins_as_model(path: Path) -> bool:
    """True also of an empty file, such as a script reserves a name with."""
    with path.open("rb") as file:
        return _MAGIC.startswith(file.read(len(_MAGIC)))


def _damaged(path: PathLike, fault: str) -> ModelError:
    return ModelError(f"the model file {path} is {fault}: copy it again, or train it again")


def _read_whole(path: PathLike) -> bytes:
    """The file's bytes, which are only read once its preamble fits."""
    file = Path(path)
    try:
        if not file.exists():
            raise ModelError(
                f"there is no model file {path}: make one with `birdhmm train`, or name another"
            )
        if not (file.is_file() and _begins_as_model(file)):
            raise ModelError(
                f"{path} is not a birdhmm model: name a file that `birdhmm train` wrote"
            )
        with file.open("rb") as stream:
            _check_preamble(path, stream.read(_PREAMBLE.size), os.fstat(stream.fileno()).st_size)
            stream.seek(0)
            return stream.read()
    except OSError as error:
        raise ModelError(f"cannot read the model file {path}: {error.strerror}") from error


def _check_preamble(path: PathLike, preamble: bytes, file_bytes: int) -> None:
    if len(preamble) < _PREAMBLE.size:
        raise _damaged(path, "cut short" if preamble else "empty")
    _, version, index_bytes, stated_bytes = _PREAMBLE.unpack(preamble)
    if version > FORMAT_VERSION:
        raise ModelError(
            f"the model file {path} comes from a newer birdhmm (format {version}, where this one"
            f" reads {FORMAT_VERSION}): upgrade birdhmm"
        )
    if file_bytes < stated_bytes:
        raise _damaged(path, "cut short")
    if file_bytes > stated_bytes or index_bytes > _MAX_INDEX_BYTES:
        raise _damaged(path, "damaged")


def _encode(header: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]) -> bytes:
    entries, parts = [], []
    for name in sorted(arrays):
        array = np.asarray(arrays[name])
        dtype = array.dtype.newbyteorder("<")
        if dtype.str not in _TYPES:
            raise TypeError(f"a model file holds only plain numbers, but {name} is {array.dtype}")
        entries.append([name, dtype.str, array.shape])
        parts.append(array.astype(dtype, copy=False).tobytes())
    index = json.dumps({"header": dict(header), "arrays": entries}, sort_keys=True, allow_nan=False)
    if len(index) > _MAX_INDEX_BYTES:
        raise OutputError("the model's names and settings are too large to save: use fewer labels")
    file_bytes = _PREAMBLE.size + len(index) + sum(map(len, parts)) + _CHECKSUM_BYTES
    preamble = _PREAMBLE.pack(_MAGIC, FORMAT_VERSION, len(index), file_bytes)
    return b"".join([preamble, index.encode("ascii"), *parts])


def _decode(body: memoryview) -> Contents:
    _, _, index_bytes, _ = _PREAMBLE.unpack_from(body)
    offset = _PREAMBLE.size + index_bytes
    index = json.loads(bytes(body[_PREAMBLE.size : offset]))
    arrays = {}
    for name, dtype, shape in index["arrays"]:
        # Each side is bounded too: an empty array could otherwise claim any width.
        sides_fit = len(shape) <= 8 and all(0 <= side <= len(body) for side in shape)
        if not (dtype in _TYPES and sides_fit and math.prod(shape) <= len(body)):
            raise ValueError("an array's type or shape is impossible")
        stored = np.frombuffer(body, dtype, math.prod(shape), offset)
        arrays[str(name)] = stored.reshape(shape).astype(stored.dtype.newbyteorder("="))
        offset += stored.nbytes
    if offset != len(body) or not isinstance(index["header"], dict):
        raise ValueError("the index does not describe the file")
    return index["header"], arrays
