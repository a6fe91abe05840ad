"""A model of one bird's syllables: training it on recordings, using it, and its saved form."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from birdhmm.audio import AudioReader
from birdhmm.audio.reader import Reader
from birdhmm.band import Band
from birdhmm.corpus import Recording, check_spans
from birdhmm.errors import AudioError, DataError, ModelError, SettingsError
from birdhmm.model.archive import Contents
from birdhmm.model.syllables_band import song_band
from birdhmm.model.syllables_noise import invented_noises
from birdhmm.names import is_noise
from birdhmm.parallel import ordered_map
from birdhmm.progress import track
from birdhmm.song import (
    HOP_S,
    Examples,
    SongFrontEnd,
    SongModel,
    SyllableSettings,
    cut_examples,
    find_syllables,
    syllable_settings,
    train_song,
)
from birdhmm.song.features import DIMENSIONS
from birdhmm.span import Span
from birdhmm.text_table import some

__all__ = [
    "SyllableModel",
    "SyllableSettings",
    "marked_recordings",
    "syllable_settings",
    "train_syllables",
]

MAX_TYPES = 150
_FEW_EXAMPLES = 5

logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class SyllableModel:
    settings: SyllableSettings
    band: Band
    song: SongModel
    amounts: dict[str, tuple[int, float]]  # Each type's examples, and their seconds.

    @property
    def labels(self) -> tuple[str, ...]:
        return self.song.labels

    @cached_property
    def front_end(self) -> SongFrontEnd:
        return SongFrontEnd(self.band, self.settings.order)

    @property
    def rate(self) -> int:
        return self.front_end.analysis.rate

    def find(self, reader: Reader) -> list[Span]:
        """The syllables of a recording that was opened at `rate`, in order."""
        spans = list(find_syllables(self.song, self.front_end.features(reader.blocks())))
        if spans and spans[-1].end_s > reader.duration_s:  # The last frame is only partly there.
            spans[-1] = replace(spans[-1], end_s=int(reader.duration_s * 1e6) / 1e6)
        return spans

    def to_contents(self) -> Contents:
        header = {
            "kind": "syllables",
            "settings": asdict(self.settings),
            "band": asdict(self.band),
            "types": [[label, *self.amounts[label]] for label in self.labels],
        }
        return header, self.song.to_arrays()

    @classmethod
    def from_contents(
        cls, header: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]
    ) -> "SyllableModel":
        try:
            amounts = {str(label): (int(n), float(s)) for label, n, s in header["types"]}
            low_hz, high_hz, source = (header["band"][k] for k in ("low_hz", "high_hz", "source"))
            model = cls(
                SyllableSettings(**header["settings"]),
                Band(float(low_hz), float(high_hz), source=str(source)),
                SongModel.from_arrays(arrays, list(amounts)),
                amounts,
            )
            if model.song.edge_tests.shape[1] != DIMENSIONS + 1 or not model.rate:
                raise ValueError("its features are not those of this birdhmm")
        except (KeyError, TypeError, ValueError, OverflowError, SettingsError) as error:
            raise ModelError(f"the syllable model is damaged ({error}); train it again") from error
        return model


def marked_recordings(recordings: Sequence[Recording]) -> tuple[list[Recording], list[str]]:
    """Those whose syllables are all marked, with noise unmarked; and a line about any others."""
    marked = [
        replace(r, label=None, spans=tuple(s for s in r.spans if not is_noise(s.label)))
        for r in recordings
        if (is_noise(r.label) if r.label else r.spans or r.fully_labelled)
    ]
    if not any(recording.spans for recording in marked):
        raise DataError(
            "no syllables are labelled: put a file of onsets, offsets and labels beside each "
            "recording, or choose another preset for recordings that are labelled as a whole"
        )
    if len(types := {span.label for r in marked for span in r.spans}) > MAX_TYPES:
        raise DataError(
            f"the labels name {len(types):,} syllable types, over the limit of {MAX_TYPES}: train "
            "on one bird at a time, and check that the label column holds the type"
        )
    others = sorted({r.path for r in recordings} - {r.path for r in marked})
    return marked, [f"{path}: it has no label file of syllables" for path in others]


def train_syllables(
    recordings: Sequence[Recording],
    settings: SyllableSettings,
    *,
    bands: Mapping[str, Sequence[Band]],
    threads: int,
) -> tuple[SyllableModel, tuple[str, ...]]:
    """The model, and a line for each recording that could not be used."""
    recordings, problems = marked_recordings(recordings)
    front_end = SongFrontEnd(song_band(recordings, bands, threads), settings.order)
    examples, unread = Examples(), []
    read = partial(_read, front_end=front_end, seed=settings.seed)
    readings = ordered_map(read, enumerate(recordings), threads)
    for reading in track(readings, "Reading", len(recordings)):
        if isinstance(reading, str):
            unread.append(reading)
            continue
        examples.add(reading.examples)
        for warning in reading.warnings:
            logger.warning("%s", warning)
    if unread and not examples.counts:
        others = f" (and {len(unread) - 1:,} more could not be used)" if unread[1:] else ""
        raise DataError(unread[0] + others)

    noises = invented_noises(front_end, settings.seed)
    song = train_song(examples, noises, settings, threads=threads)
    amounts = {
        label: (examples.counts[label], round(examples.frames[label] * HOP_S, 3))
        for label in song.labels
    }
    if rare := [repr(label) for label in song.labels if examples.counts[label] < _FEW_EXAMPLES]:
        logger.warning(
            "types with under %d examples, which may be slips and will often be missed: %s",
            *(_FEW_EXAMPLES, some(rare)),
        )
    return SyllableModel(settings, front_end.band, song, amounts), (*problems, *unread)


class _Reading(NamedTuple):
    examples: Examples
    warnings: list[str]


def _read(numbered: tuple[int, Recording], front_end: SongFrontEnd, seed: int) -> _Reading | str:
    """Or why the recording cannot be used."""
    number, recording = numbered
    try:
        reader = AudioReader(recording.path, front_end.analysis.rate)
        features = front_end.features(reader.blocks())
        examples = cut_examples(features, recording.spans, np.random.default_rng([seed, number]))
        check_spans(recording, reader.duration_s)
    except (AudioError, DataError) as error:
        return str(error)
    return _Reading(examples, reader.warnings)
