"""Opening a recording with FFmpeg: as one local audio file, and whatever length it states."""

import math
import re
import stat
from pathlib import Path

import av
from av.container import InputContainer

from birdhmm.audio import riff
from birdhmm.errors import AudioError

_OPTIONS = {
    # Playlists and other formats that name further files or addresses are not in this list.
    "format_whitelist": "wav,w64,aiff,caf,flac,wv,mp3,ogg,mov,aac,matroska,asf,s16be",
    "protocol_whitelist": "file",
    "max_probe_packets": "1",
    "analyzeduration": "1",
}
_MAX_PACKET_BYTES = 1 << 18


def open_container(path: Path, warnings: list[str]) -> InputContainer:
    """Raises AudioError, OSError or FFmpegError. Adds what is amiss to `warnings`."""
    status = path.stat()
    if stat.S_ISDIR(status.st_mode):
        list(path.iterdir())  # A search leaves only folders that it cannot read: raise the cause.
    if not stat.S_ISREG(status.st_mode):
        raise AudioError(f"{path}: not a file")
    if not status.st_size:
        raise AudioError(f"{path}: the file is empty")
    form, options = _cbin_format(path) if is_cbin(path) else _stated_format(path, warnings)
    return av.open(path.absolute(), mode="r", format=form, container_options=_OPTIONS | options)


def is_cbin(path: Path) -> bool:
    return path.suffix.lower() == ".cbin"


def _stated_format(path: Path, warnings: list[str]) -> tuple[str | None, dict[str, str]]:
    with path.open("rb") as file:
        if file.read(4) == b"RIFX":  # FFmpeg would swap the bytes of every sample, and give noise.
            raise AudioError(f"{path}: it is a big-endian WAV; save it as an ordinary one")
        data = next((chunk for chunk in riff.chunks(file) if chunk.name == b"data"), None)
        if data is None:
            return None, {}
        extra = riff.unstated_bytes(file, data)
    if data.size + extra == 0:
        raise AudioError(f"{path}: it has a header but no samples")
    if extra < 0:
        warnings.append(f"{path}: the file was cut short; using the audio that is there")
    elif extra > 0:
        warnings.append(f"{path}: its header was not finished; using all the audio that is there")
    # Each packet costs a call, but FFmpeg searches the first for hidden codecs: balance the two.
    packet_bytes = min(max(math.isqrt(512 * (data.size + extra)), 4096), _MAX_PACKET_BYTES)
    return "wav", {"max_size": str(packet_bytes), "ignore_length": str(int(extra > 0))}


def _cbin_format(path: Path) -> tuple[str, dict[str, str]]:
    """evTAF writes bare samples, and their rate and channel count in a `.rec` file."""
    rec = path.with_suffix(".REC" if path.suffix.isupper() else ".rec")
    text = rec.read_text("ascii", "replace") if rec.is_file() else ""
    rate = re.search(r"(?im)^\W*ADFREQ\s*=\s*(\d{1,7}(\.\d*)?(e\+?0*\d)?)\s*$", text)
    channels = re.search(r"(?im)^\W*Chans\s*=\s*([1-9]\d?)\s*$", text)
    if not (rate and channels):
        raise AudioError(f"{path}: it needs {rec.name} beside it, with ADFREQ and Chans lines")
    return "s16be", {"sample_rate": str(round(float(rate[1]))), "ch_layout": f"{channels[1]}C"}
