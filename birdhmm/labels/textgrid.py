"""Praat TextGrids. Labels are the intervals of one tier; points have no length to learn from."""

from collections.abc import Iterable
from pathlib import Path

from birdhmm.errors import DataError
from birdhmm.labels.columns import choice_error, is_label_heading
from birdhmm.labels.table import column_key
from birdhmm.span import Span
from birdhmm.tables import quoted


def read_textgrid(path: Path, tier: str | None) -> list[Span]:
    tiers = _interval_tiers(path)
    names = [name for name, _ in tiers]
    if tier is not None:
        found = [spans for name, spans in tiers if column_key(name) == column_key(tier)]
        if not found:
            raise choice_error(path, f"has no interval tier {tier!r}", names)
    else:
        found = [spans for name, spans in tiers if spans and is_label_heading(name)]
        found = found or [spans for _, spans in tiers if spans]
    if len(found) > 1:
        raise choice_error(path, "could have its labels in several tiers", names)
    if not tiers:
        raise DataError(f"{path}: it has no interval tier; mark intervals, not points")
    return found[0] if found else []


def _interval_tiers(path: Path) -> list[tuple[str, list[Span]]]:
    from crowsetta.formats.seq.textgrid.parse import parse

    try:
        tiers = parse(path)["tiers"]
    except Exception as error:  # crowsetta fails in whichever way the bad line leads it to.
        raise DataError(
            f"{path}: cannot be read as a TextGrid; in Praat, save it as a text file in UTF-8"
        ) from error
    return [
        (
            tier.name,
            [
                Span(interval.xmin, interval.xmax, label)
                for interval in tier.intervals
                if (label := interval.text.replace('""', '"').strip())
            ],
        )
        for tier in tiers
        if hasattr(tier, "intervals")
    ]


def format_textgrid(spans: Iterable[Span], duration_s: float = 0.0) -> str:
    """One tier. Praat allows no gap or overlap: gaps are blank, and an overlapped span waits."""
    intervals: list[tuple[float, float, str]] = []
    now_s = 0.0
    for span in sorted(spans, key=lambda span: span.start_s):
        start_s, end_s = max(round(span.start_s, 6), now_s), round(span.end_s, 6)
        if end_s > start_s:
            intervals += [(now_s, start_s, ""), (start_s, end_s, " ".join(span.label.splitlines()))]
            now_s = end_s
    total_s = max(round(duration_s, 6), now_s, 1e-6)
    intervals = [(a, b, text) for a, b, text in [*intervals, (now_s, total_s, "")] if b > a]
    lines = [
        'File type = "ooTextFile"',
        'Object class = "TextGrid"',
        "",
        "xmin = 0",
        f"xmax = {total_s:.6f}",
        "tiers? <exists>",
        "size = 1",
        "item []:",
        "    item [1]:",
        '        class = "IntervalTier"',
        '        name = "syllables"',
        "        xmin = 0",
        f"        xmax = {total_s:.6f}",
        f"        intervals: size = {len(intervals)}",
    ]
    for index, (start_s, end_s, text) in enumerate(intervals, 1):
        lines += [
            f"        intervals [{index}]:",
            f"            xmin = {start_s:.6f}",
            f"            xmax = {end_s:.6f}",
            f"            text = {quoted(text)}",
        ]
    return "\n".join(lines) + "\n"
