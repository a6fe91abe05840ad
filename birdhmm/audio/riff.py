"""The chunks of a WAV file, and whether its header tells the truth about their length."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO

_CHUNK_NAME = re.compile(rb"[A-Za-z_][\w \-]{3}")
_SIZE_UNKNOWN = 0xFFFFFFFF  # In RF64 the size is in `ds64`; in a streamed WAV it is nowhere.
_TAGS = (b"ID3", b"TAG", b"APET", b"LIST", b"guan")  # Not audio, even if cut or not a chunk.
_MAX_CHUNKS = 1000


@dataclass(frozen=True)
class Chunk:
    name: bytes
    start: int
    size: int

    @property
    def end(self) -> int:
        return self.start + self.size


def chunks(file: BinaryIO) -> Iterator[Chunk]:
    """The chunks as their headers state them; none if the file is not a WAV."""
    file.seek(0)
    head = file.read(36)
    if head[:4] not in (b"RIFF", b"RF64", b"BW64") or head[8:12] != b"WAVE":
        return
    position = 12
    for _ in range(_MAX_CHUNKS):
        chunk = _chunk_at(file, position)
        if chunk is None:
            return
        if chunk.name == b"data" and head[12:16] == b"ds64":
            chunk = Chunk(chunk.name, chunk.start, int.from_bytes(head[28:36], "little"))
        yield chunk
        position = chunk.end + chunk.size % 2


def unstated_bytes(file: BinaryIO, data: Chunk) -> int:
    """How much more audio follows than `data` states; negative if some is missing."""
    file_size = os.fstat(file.fileno()).st_size
    extra = file_size - data.end
    if extra < 0:
        return 0 if data.size == _SIZE_UNKNOWN else extra
    for position in (data.end, data.end + data.size % 2):  # Not every writer pads to even.
        chunk = _chunk_at(file, position)
        file.seek(position)
        if (chunk and chunk.end <= file_size) or file.read(4).startswith(_TAGS):
            return 0
    return extra if extra >= 8 else 0


def _chunk_at(file: BinaryIO, position: int) -> Chunk | None:
    if position > os.fstat(file.fileno()).st_size - 8:
        return None
    file.seek(position)
    header = file.read(8)
    if not _CHUNK_NAME.fullmatch(header[:4]):
        return None
    return Chunk(header[:4], position + 8, int.from_bytes(header[4:], "little"))
