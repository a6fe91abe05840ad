"""Times and frequencies as they are typed, checked once for every format."""

import math
import re

from birdhmm.errors import DataError

_PLAIN = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
# Digit groups count only where they cannot be decimals: 1,234.5 and 1.234,5 and 1 234.
_GROUPED = re.compile(r"\d{1,3}(?:(,)\d{3}\.\d+|(\.)\d{3},\d+|([\s'])\d{3}(?:[.,]\d+)?)")
_THOUSANDS_OR_DECIMALS = re.compile(r"[1-9]\d?[.,]\d{3}")
_LONGEST_NUMBER = 40
_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-"}


def as_number(text: str) -> float | None:
    if len(text) > _LONGEST_NUMBER:
        return None
    if grouped := _GROUPED.fullmatch(text):
        text = text.replace(grouped[1] or grouped[2] or grouped[3], "")
    if not _PLAIN.fullmatch(text):
        return None
    value = float(text.replace(",", "."))
    return value if math.isfinite(value) else None


def number(text: str, where: str, what: str) -> float:
    value = as_number(text)
    if value is None:
        raise DataError(f"{where}: {what} is {text[:_LONGEST_NUMBER]!r}; write a plain number")
    return value


def is_missing(text: str) -> bool:
    """For cells that hold numbers only: as a label, `NA` is text like any other."""
    return text.casefold() in _MISSING


def times(start: str, end: str, where: str) -> tuple[float, float]:
    start_s, end_s = number(start, where, "the start time"), number(end, where, "the end time")
    if ("," in start and "." not in start and "." in end) or (
        "," in end and "." not in end and "." in start
    ):
        raise DataError(f"{where}: {start} and {end} mix commas and dots; write plain numbers")
    if end_s < start_s:
        raise DataError(f"{where}: it ends at {end}, before its start at {start}; correct one")
    if end_s < 0:
        raise DataError(f"{where}: it ends at {end}, before the recording starts; correct it")
    return max(start_s, 0.0), end_s


def frequency(text: str, where: str, what: str) -> float:
    if _THOUSANDS_OR_DECIMALS.fullmatch(text):
        raise DataError(
            f"{where}: {what} {text} could be thousands or decimals; "
            f"write it in Hz with no separator, as in {re.sub('[.,]', '', text)}"
        )
    return number(text, where, what)


def frequencies(low: str, high: str, where: str) -> tuple[float | None, float | None]:
    """The edges of a box; None where blank, or -1 as Audacity writes it."""
    # A low edge such as 86.133 is ordinary. Separators for thousands would show in the high one.
    low_hz = -1.0 if is_missing(low) else number(low, where, "the low frequency")
    high_hz = -1.0 if is_missing(high) else frequency(high, where, "the high frequency")
    if 0 < high_hz < low_hz:
        raise DataError(f"{where}: the low frequency {low} is above the high one {high}; swap them")
    if low_hz == high_hz:
        return None, None
    return (low_hz if low_hz >= 0 else None), (high_hz if high_hz > 0 else None)
