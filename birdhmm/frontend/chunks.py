"""Cutting a stream on a fixed grid, so that no result depends on how it arrived."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[Any]


@dataclass(frozen=True)
class Chunk:
    samples: Rows  # Its own stretch of the stream, and the halo on each side if there is one.
    start: int  # Where in the stream its own stretch begins.
    own: slice  # Of `samples`.

    def own_rows(self, hop: int) -> slice:
        """Its own part of anything that has one row for every `hop` samples."""
        return slice(self.own.start // hop, -(-self.own.stop // hop))


def chunks(blocks: Iterable[Rows], *, size: int, halo: int) -> Iterator[Chunk]:
    """Chunks that own `size` rows each (the last one fewer), and together every row once."""
    held: list[Rows] = []
    count = start = before = 0

    def cut(rows: Rows) -> Chunk:
        return Chunk(
            rows[: before + size + halo], start, slice(before, min(before + size, len(rows)))
        )

    for block in blocks:
        held.append(block)
        count += len(block)
        while count >= before + size + halo:
            rows = np.concatenate(held) if len(held) > 1 else held[0]
            yield cut(rows)
            start += size
            held = [rows[before + size - min(halo, start) :]]
            count, before = len(held[0]), min(halo, start)
    rows = np.concatenate(held) if held else np.zeros(0)
    while len(rows) > before:
        yield cut(rows)
        start += size
        rows, before = rows[before + size - min(halo, start) :], min(halo, start)
