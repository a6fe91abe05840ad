"""When a recording started, by its recorder's own account."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone
from pathlib import Path

from birdhmm.audio import riff
from birdhmm.files import PathLike

_METADATA_BYTES = 1 << 16
_ZONE = r"(?P<zone>[+-]\d\d?(?::?\d\d)?)"
_TIME = r"(?P<hour>\d\d):(?P<minute>\d\d):(?P<second>\d\d)(?P<fraction>\.\d+)?"
_GUANO = re.compile(
    rf"(?m)^\s?Timestamp: *(?P<year>\d{{4}})-(?P<month>\d\d)-(?P<day>\d\d)[T ]{_TIME}"
    rf"(?:(?P<utc>Z)|{_ZONE})?"
)
_AUDIOMOTH = re.compile(
    rf"Recorded at {_TIME} (?P<day>\d\d)/(?P<month>\d\d)/(?P<year>\d{{4}})"
    rf"(?: \((?P<utc>UTC){_ZONE}?\))?"
)
_FILE_NAME = re.compile(
    r"(?<!\d)(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)(?:(?P<iso>T)|[_$-])"
    r"(?P<hour>\d\d)(?P<minute>\d\d)(?P<second>\d\d)(?P<fraction>\.\d+)?(?!\d)"
    # Only ISO names carry a zone: after `_053000`, `-0100` is as likely a counter.
    r"(?:(?P<utc>Z)|(?(iso)(?P<zone>[+-]\d{4})(?!\d)))?"
)
_SILENCES_PACKED_OUT = re.compile(r"\d{6}T$")


def recording_start(path: PathLike) -> datetime | None:
    """From GUANO, else AudioMoth's comment, else the name. It has a zone only if one is stated.

    None where the start is unknown, or where an offset into the recording is not clock time.
    """
    path = Path(path)
    if _SILENCES_PACKED_OUT.search(path.stem):
        return None
    metadata = _metadata(path)
    for pattern, text in ((_GUANO, metadata), (_AUDIOMOTH, metadata), (_FILE_NAME, path.stem)):
        if match := pattern.search(text):
            with suppress(ValueError):  # Digits that are no date.
                return _moment(match)
    return None


def _metadata(path: Path) -> str:
    """A WAV's text chunks, or the head of another file, where converters keep the comment."""
    parts = []
    with suppress(OSError):
        if not path.is_file():
            return ""
        with path.open("rb") as file:
            chunks = list(riff.chunks(file)) or [riff.Chunk(b"LIST", 0, _METADATA_BYTES)]
            for chunk in chunks:
                if chunk.name in (b"guan", b"LIST"):
                    file.seek(chunk.start)
                    parts.append(file.read(min(chunk.size, _METADATA_BYTES)))
    return b"\n".join(parts).decode("ascii", "replace")


def _moment(match: re.Match[str]) -> datetime:
    zone = UTC if match["utc"] else None
    if offset := match["zone"]:
        digits = offset[1:].replace(":", "")
        hours, minutes = divmod(int(digits), 100) if len(digits) > 2 else (int(digits), 0)
        shift = timedelta(hours=hours, minutes=minutes)
        zone = timezone(-shift if offset[0] == "-" else shift)
    text = "{year}-{month}-{day}T{hour}:{minute}:{second}".format_map(match.groupdict())
    return datetime.fromisoformat(text + (match["fraction"] or "")).replace(tzinfo=zone)
