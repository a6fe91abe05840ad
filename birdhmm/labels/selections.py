"""Reading tables with a row per span: Raven's, BirdNET's and plain onset, offset, label."""

from dataclasses import replace

from birdhmm.errors import DataError
from birdhmm.labels import columns, numbers
from birdhmm.labels.table import Row, Table
from birdhmm.span import Span


def is_header(keys: set[str]) -> bool:
    # Read as labels, a manifest would lose its folds and groups. In Raven, a group is a taxon.
    has_folds = "selection" not in keys and keys & {"fold", "group"} and keys & {*columns.FILE}
    is_manifest = "path" in keys or "verdict" in keys or has_folds
    return not (is_manifest or keys.isdisjoint(columns.START) or keys.isdisjoint(columns.END))


def read_selections(table: Table, column: str | None) -> dict[str, list[Span]]:
    label_column = columns.label_column(table, column)
    file_columns = [key for key in columns.FILE if table.column(key)]
    offset_column = table.column(*columns.FILE_OFFSET)
    selections: dict[str, dict[object, Span]] = {}
    for row in table.rows:
        recording = next(filter(None, map(row.text, file_columns)), "")
        spans = selections.setdefault(recording, {})
        span = row_span(table, row, row.text(label_column))
        if span.label.casefold() == "nocall":  # BirdNET's row for a recording with nothing in it.
            continue
        if offset_column:
            offset = row.text(offset_column)
            start_s, _ = numbers.times(offset, offset, row.where)
            span = replace(span, start_s=start_s, end_s=_exact(start_s + span.end_s - span.start_s))
        # Raven lists a selection once per view and channel.
        identity = (row.text("selection"), span.start_s, span.end_s, span.label)
        if earlier := spans.get(identity):
            channel = span.channel if span.channel == earlier.channel else None
            span = replace(earlier if _is_waveform(row) else span, channel=channel)
        spans[identity] = span
    if len(selections) > 1 and table.column("beginpath", "beginfile") and not offset_column:
        raise DataError(
            f"{table.path}: it spans several recordings, but does not say where in each; "
            "in Raven, add the measurement File Offset (s)"
        )
    return {name: list(spans.values()) for name, spans in selections.items()} or {"": []}


def row_span(table: Table, row: Row, label: str) -> Span:
    start, end = table.column(*columns.START), table.column(*columns.END)
    start_s, end_s = numbers.times(row.text(start), row.text(end), row.where)
    if (start in columns.START_MS) != (end in columns.END_MS):
        raise DataError(f"{table.path}: the start and end have different units; use seconds")
    if start in columns.START_MS:
        start_s, end_s = _exact(start_s / 1000), _exact(end_s / 1000)
    low, high = row.text(table.column(*columns.LOW)), row.text(table.column(*columns.HIGH))
    low_hz, high_hz = numbers.frequencies(low, high, row.where)
    if _is_waveform(row) and not low_hz:  # Drawn on a waveform, it takes in every frequency.
        low_hz = high_hz = None
    # Some people write "high" or "sure" under Confidence.
    confidence = numbers.as_number(row.text("confidence"))
    channel = int(numbers.as_number(row.text("channel")) or 0)
    return Span(start_s, end_s, label, low_hz, high_hz, confidence, max(channel, 0) or None)


def _is_waveform(row: Row) -> bool:
    return row.text("view").casefold().startswith("waveform")


def _exact(seconds: float) -> float:
    """Without the noise of binary arithmetic, so that equal times compare equal."""
    return round(seconds, 9)
