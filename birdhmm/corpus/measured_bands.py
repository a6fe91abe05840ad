"""Bands files as `birdhmm bands` writes them: each line shows whether a person has edited it."""

import hashlib
import re
from collections.abc import Mapping
from pathlib import Path

from birdhmm.band import Band
from birdhmm.corpus.bands import format_bands
from birdhmm.corpus.bands_yaml import MAX_BYTES, read_entries
from birdhmm.errors import DataError, OutputError
from birdhmm.files import PathLike, check_writable
from birdhmm.labels.table import read_text
from birdhmm.names import species_name

_BAND = r"\{low_hz: (\d+), high_hz: (\d+)\}"
_UNEDITED = re.compile(_BAND + r"\s*# measured as \1 to \2\b")
_HEADER = """\
Frequency bands for birdhmm's prefilter, measured by `birdhmm bands`.
{method}

Edit any line. A species may have several signal types, each with its own filter and model:
Turdus merula: {{song: {{low_hz: 1500, high_hz: 4000}}, call: {{low_hz: 4000, high_hz: 9000}}}}

`train` uses this file if it is species_bands.yaml in the working folder. `evaluate` uses the lines
that you have edited, and measures the others afresh in each fold, without the test recordings."""


def measured_text(bands: Mapping[str, Band], method: str) -> str:
    text = format_bands({name: [bands[name]] for name in bands}, _HEADER.format(method=method))
    text = re.sub(rf"(?m){_BAND}$", r"\g<0>  # measured as \1 to \2", text)
    return text + _seal(text)


def measured_species(path: Path) -> set[str]:
    """Those whose band is still as it was measured."""
    lines = read_text(path, MAX_BYTES).splitlines()
    entries = read_entries(path)
    return {species_name(e.key) for e in entries if _UNEDITED.search(lines[e.line - 1])}


def check_bands_target(path: PathLike) -> None:
    """Refuse to replace anything but an untouched file of ours."""
    check_writable(path)
    file = Path(path)
    if not file.is_file() or not file.stat().st_size:
        return
    try:
        *lines, last = (f"{line}\n" for line in read_text(file, MAX_BYTES).splitlines() or [""])
        untouched = last == _seal("".join(lines))
    except DataError:
        untouched = False
    if not untouched:
        raise OutputError(f"{path} was edited, or not written by birdhmm; name another file")


def _seal(text: str) -> str:
    checksum = hashlib.sha256(text.encode("utf-8", "surrogateescape")).hexdigest()[:12]
    return f"# `birdhmm bands` never replaces this file once it is edited (checksum {checksum}).\n"
