"""A recording with what is known to be in it."""

from dataclasses import dataclass
from pathlib import Path

from birdhmm.audio import AudioReader
from birdhmm.errors import DataError
from birdhmm.span import Span

ALWAYS_TRAIN = "train"  # The fold that is never tested.
_LATE_START_S = 0.05  # Decoders disagree a little on the length of an MP3.
_OVERHANG_S = 0.5


@dataclass(frozen=True)
class Recording:
    """It has a label or spans, never both. One path may occur twice, then in one group and fold."""

    path: Path
    label: str | None  # Of the whole recording; None where spans say what is in it.
    spans: tuple[Span, ...] = ()
    counter_examples: tuple[Span, ...] = ()  # Each is known not to be its label.
    fully_labelled: bool = False  # Unmarked time is background.
    group: str = ""
    fold: str | None = None
    label_file: Path | None = None


@dataclass(frozen=True)
class Corpus:
    recordings: tuple[Recording, ...]
    problems: tuple[str, ...] = ()  # Inputs that could not be used.


def check_spans(recording: Recording, duration_s: float) -> None:
    """Refuse labels that lie past the end. A span may run on into the next file, as in Raven."""
    spans = (*recording.spans, *recording.counter_examples)
    if not any(_is_past(span, duration_s) for span in spans):
        return
    last_s = max(span.end_s for span in spans)
    typical_s = sorted(span.end_s - span.start_s for span in spans)[len(spans) // 2]
    if last_s > 10 * duration_s and typical_s > 5 and last_s / 1000 < duration_s + _OVERHANG_S:
        cause = "they look like milliseconds; give seconds"
    elif last_s > 1000 * duration_s:
        cause = "they may count samples; give seconds"
    else:
        cause = "they may belong to a longer recording, or run over several files"
    raise DataError(
        f"{recording.label_file or recording.path}: labels run to {last_s:g} s, "
        f"but {recording.path.name} ends at {duration_s:.2f} s: {cause}"
    )


def marked_channel(recording: Recording) -> int | None:
    """The one channel that its marks were made on, if it still has that channel."""
    spans = (*recording.spans, *recording.counter_examples)
    # Raven's format needs a channel, so detectors that heard them all mixed write 1.
    if any(span.is_detection and span.channel == 1 for span in spans):
        return None
    named = {span.channel for span in spans} - {None}
    channel = named.pop() if len(named) == 1 else None
    return channel if channel and channel <= AudioReader(recording.path).channels else None


def _is_past(span: Span, duration_s: float) -> bool:
    far_outside = span.end_s - duration_s > max(duration_s, _OVERHANG_S)
    return far_outside or span.start_s > duration_s + _LATE_START_S
