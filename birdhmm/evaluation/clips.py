"""What is tested: whole recordings, marked spans, and the unmarked time between them."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from birdhmm.audio import ArrayReader, AudioReader, read_excerpt
from birdhmm.audio.reader import Reader
from birdhmm.corpus import Recording
from birdhmm.corpus.recording import marked_channel

BACKGROUND = "background"
# A span is heard with a little of its surroundings, from which the noise floor is taken.
_MARGIN_S = 0.5
_LONGEST_SPAN_S = 60.0
_SHORTEST_GAP_S, _LONGEST_GAP_S = 1.0, 5.0


@dataclass(frozen=True)
class Clip:
    path: Path
    label: str
    group: str
    start_s: float = 0.0
    end_s: float | None = None  # None for the whole recording.
    channel: int | None = None

    def open(self, rate: int) -> Reader:
        if self.end_s is None:
            return AudioReader(self.path, rate)
        excerpt = read_excerpt(self.path, self.start_s, self.end_s, channel=self.channel)
        return ArrayReader(*excerpt, rate)


def clips_of(recording: Recording) -> list[Clip]:
    if recording.label is not None:
        return [Clip(recording.path, recording.label, recording.group)]
    if recording.fully_labelled and not recording.spans:
        return [Clip(recording.path, BACKGROUND, recording.group, 0.0, _LONGEST_GAP_S)]
    clips = _marked(recording) + (_unmarked(recording) if recording.fully_labelled else [])
    channel = marked_channel(recording)
    return [replace(clip, channel=channel) for clip in clips]


def _marked(recording: Recording) -> list[Clip]:
    """The margins stop short of other species' marks."""
    starts_s = np.array([span.start_s for span in recording.spans])
    ends_s = np.array([span.end_s for span in recording.spans])
    labels = np.array([span.label for span in recording.spans])
    clips = []
    for span in recording.spans:
        others = labels != span.label
        free_from_s = ends_s[others & (starts_s < span.start_s)].max(initial=0.0)
        free_to_s = starts_s[others & (ends_s > span.end_s)].min(initial=np.inf)
        start_s = float(np.clip(free_from_s, span.start_s - _MARGIN_S, span.start_s))
        end_s = float(np.clip(free_to_s, span.end_s, span.end_s + _MARGIN_S))
        end_s = min(end_s, start_s + _LONGEST_SPAN_S)
        clips.append(Clip(recording.path, span.label, recording.group, start_s, end_s))
    return clips


def _unmarked(recording: Recording) -> list[Clip]:
    """The beginning of each pause before a mark."""
    clips, free_from_s = [], 0.0
    for span in sorted(recording.spans, key=lambda span: span.start_s):
        end_s = min(span.start_s - _MARGIN_S, free_from_s + _LONGEST_GAP_S)
        if end_s - free_from_s >= _SHORTEST_GAP_S:
            clips.append(Clip(recording.path, BACKGROUND, recording.group, free_from_s, end_s))
        free_from_s = max(free_from_s, span.end_s + _MARGIN_S)
    return clips
