"""Tables and amounts as plain text for a terminal."""

import math
from collections.abc import Container, Iterable, Sequence

from birdhmm.tables import printable


def aligned(
    header: Sequence[str], rows: Iterable[Sequence[object]], *, left: Container[int] = (0,)
) -> str:
    """The columns numbered in `left` hold text; the others are aligned as numbers."""
    from rich.cells import cell_len

    lines = [[printable(str(cell)) for cell in row] for row in (header, *rows) if row]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]

    def padded(column: int, cell: str) -> str:
        space = " " * (widths[column] - cell_len(cell))
        return cell + space if column in left else space + cell

    return "\n".join("  ".join(map(padded, range(len(line)), line)).rstrip() for line in lines)


def percent(share: float, decimals: int = 0) -> str:
    """A dash for the share of nothing."""
    return "-" if math.isnan(share) else f"{share:.{decimals}%}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 or noun.endswith('s') else 's'}"


def some(items: Sequence[object]) -> str:
    """A list short enough for a one-line message."""
    more = f" and {len(items) - 3} more" if len(items) > 3 else ""
    return ", ".join(map(str, items[:3])) + more
