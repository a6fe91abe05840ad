"""Decoding a file to blocks of samples as it stores them, through any damage."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, groupby
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from birdhmm.audio.container import open_container
from birdhmm.errors import AudioError

BLOCK_SAMPLES = 1 << 17
_BURST_BYTES, _BURST_PACKETS = 1 << 16, 32
_RUN_UP_S = 0.5  # Lossy decoders need the audio before a seek's target to settle.
_PADDING_S = 0.25  # What a lossy encoder may count in its stated length, beyond the audio.
_LONGEST_GAP_S = 60.0  # A larger jump in time is a broken time stamp.


@dataclass(frozen=True)
class Block:
    samples: NDArray[Any]  # channels x time
    rate: int


def decode(path: Path, warnings: list[str], start_s: float = 0.0) -> Iterator[Block]:
    """Yield the audio from `start_s` on, and add what is amiss to `warnings`."""
    try:
        with open_container(path, warnings) as container:
            if not container.streams.audio:
                raise AudioError(f"{path}: it holds no audio")
            if not container.streams.audio[0].codec_context:
                raise AudioError(f"{path}: its compression is unknown; convert it to WAV or FLAC")
            yield from _Decoder(path, container, warnings).blocks(start_s)
    except (OSError, av.FFmpegError) as error:
        unreadable = isinstance(error, OSError)
        cause = error.strerror if unreadable else "not audio in a known format, or too damaged"
        raise AudioError(f"{path}: {cause}") from error


class _Decoder:
    def __init__(self, path: Path, container: InputContainer, warnings: list[str]) -> None:
        self._path = path
        self._container = container
        self._stream = container.streams.audio[0]
        self._warnings = warnings
        self._origin_s = self._seconds(self._stream.start_time)

    def blocks(self, start_s: float) -> Iterator[Block]:
        frames = self._frames()
        position_s = 0.0
        if start_s > _RUN_UP_S:
            with suppress(av.FFmpegError):  # Where it cannot seek, it reads from the start.
                self._container.seek(round((self._origin_s + start_s - _RUN_UP_S) * av.time_base))
            if (first := next(frames, None)) is None:
                return
            position_s = self._seconds(first.pts) - self._origin_s
            frames = chain([first], frames)
        for block in _gathered(frames):
            unwanted = max(round((start_s - position_s) * block.rate), 0)
            position_s += block.samples.shape[1] / block.rate
            if unwanted < block.samples.shape[1]:
                yield Block(block.samples[:, unwanted:], block.rate)
        self._check_length(position_s)

    def _frames(self) -> Iterator[av.AudioFrame]:
        """Every frame that decodes, with silence for what is lost, so that times stay true."""
        # Damaged FLAC frames and Ogg pages vanish unannounced: only the time stamps tell.
        exact_times = self._container.format.name == "flac"
        damaged = False
        expected_s = None
        for frames in self._decoded_packets():
            damaged |= frames is None
            for frame in frames or ():
                time_s = frame.time
                if time_s is not None and expected_s is not None:
                    lost = round((time_s - expected_s) * frame.rate)
                    jitter_s = 0.0 if damaged or exact_times else _PADDING_S
                    if jitter_s < lost / frame.rate < _LONGEST_GAP_S:
                        self._warn("parts of it are damaged, and count as silence")
                        yield _silence(frame, lost)
                damaged = False
                expected_s = (expected_s or 0.0) if time_s is None else time_s
                expected_s += frame.samples / frame.rate
                yield frame

    def _decoded_packets(self) -> Iterator[list[av.AudioFrame] | None]:
        """In bursts: threads would queue for the GIL if Python did more between small packets."""
        burst: list[list[av.AudioFrame] | None] = []
        codec, size = self._stream.codec_context, 0
        try:
            for packet in self._container.demux(self._stream):
                try:
                    burst.append(codec.decode(packet))
                except av.FFmpegError:
                    burst.append(None)
                if (size := size + packet.size) >= _BURST_BYTES or len(burst) == _BURST_PACKETS:
                    yield from burst
                    burst, size = [], 0
        except OSError:
            raise  # A failing disk is not the end of the recording.
        except (av.FFmpegError, IndexError):
            self._warn("it is damaged; using the audio before the damage")
        yield from burst

    def _check_length(self, found_s: float) -> None:
        form = self._container.format.name
        # Only an MP3 with an encoder's header has a start time; for others FFmpeg guesses a length.
        if form in ("wav", "aac") or (form == "mp3" and not self._origin_s):
            return
        stated_s = self._seconds(self._stream.duration)
        if stated_s - found_s > (1e-3 if form == "flac" else _PADDING_S):
            self._warn(
                f"it holds {found_s:.2f} s of a stated {stated_s:.2f} s, so it may have been cut; "
                "using the audio that is there"
            )

    def _seconds(self, ticks: int | None) -> float:
        tick = self._stream.time_base
        return ticks * tick.numerator / tick.denominator if ticks and tick else 0.0

    def _warn(self, cause: str) -> None:
        if (warning := f"{self._path}: {cause}") not in self._warnings:
            self._warnings.append(warning)


def _gathered(frames: Iterator[av.AudioFrame]) -> Iterator[Block]:
    """Join frames into blocks of one size, so that every container gives the same blocks."""
    for _, run in groupby(frames, lambda frame: (frame.rate, frame.format.name, frame.layout.name)):
        queue = av.AudioFifo()
        for frame in run:
            frame.pts = None  # Or the queue insists on flawless time stamps.
            queue.write(frame)
            while queue.samples >= BLOCK_SAMPLES and (whole := queue.read(BLOCK_SAMPLES)):
                yield _block(whole)
        if rest := queue.read():
            yield _block(rest)


def _block(frame: av.AudioFrame) -> Block:
    samples: NDArray[Any]
    if frame.format.name == "s64":  # SciPy writes Python's integers so; PyAV has no array for it.
        count = frame.samples * frame.layout.nb_channels
        samples = np.frombuffer(bytes(frame.planes[0]), np.int64, count)
    else:
        samples = frame.to_ndarray()
    if not frame.format.is_planar:
        samples = samples.reshape(frame.samples, -1).T
    return Block(samples, frame.rate)


def _silence(like: av.AudioFrame, samples: int) -> av.AudioFrame:
    frame = av.AudioFrame(like.format, like.layout, samples)
    frame.rate, frame.time_base = like.rate, like.time_base
    for plane in frame.planes:
        plane.update(bytes(plane.buffer_size))
    return frame
