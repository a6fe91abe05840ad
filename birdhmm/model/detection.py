"""When, and at what pitch, each species is heard in a recording of any length."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from birdhmm.arrays import Flags, Floats
from birdhmm.audio import AudioReader
from birdhmm.audio.reader import Reader
from birdhmm.detections import RecordingDetections
from birdhmm.errors import SettingsError
from birdhmm.frontend.bands import energy_limits
from birdhmm.frontend.chunks import Chunk, chunks
from birdhmm.frontend.views import CELL, filter_gains
from birdhmm.labels import Span
from birdhmm.model.archive import digest
from birdhmm.model.bandwidth import possible_species
from birdhmm.model.clues import REACH, moment_clues
from birdhmm.model.evidence import BATCH, WEIGHT, weigh_stream
from birdhmm.model.species_model import SpeciesModel
from birdhmm.parallel import single_threaded_blas

MIN_CONFIDENCE = 0.7
_MERGE_S = 0.4  # Hits of one species that are closer than this are one vocalization.


@dataclass
class _Hit:
    species: int
    start: int  # Frames.
    stop: int
    confidence: float
    profile: Floats  # (B,): the foreground's energy, through the species' filter.


class SpeciesDetector:
    def __init__(
        self,
        model: SpeciesModel,
        *,
        min_confidence: float | None = None,
        species: Iterable[str] | None = None,
        channel: int | None = None,
    ) -> None:
        self._model = model
        self._min_confidence = MIN_CONFIDENCE if min_confidence is None else float(min_confidence)
        self._species = sorted(set(model.species if species is None else species))
        self._channel = channel
        if not 0 <= self._min_confidence <= 1:
            raise SettingsError(f"the least confidence must be from 0 to 1, not {min_confidence}")

    @cached_property
    def identity(self) -> Mapping[str, object]:
        return {
            "model": digest(*self._model.to_contents()),
            "preset": self._model.settings.preset,
            "order": self._model.settings.order,
            "species": self._species,
            "min_confidence": self._min_confidence,
            "channel": self._channel,
        }

    def __call__(self, path: Path, threads: int) -> RecordingDetections:
        rate = self._model.settings.analysis.rate
        return self.find(AudioReader(path, rate, self._channel), threads)

    def find(self, reader: Reader, threads: int) -> RecordingDetections:
        scorer = self._model.scorer
        possible, warnings = possible_species(scorer, reader)
        wanted = possible & np.isin(scorer.species, self._species)
        with single_threaded_blas():
            cells = weigh_stream(reader, scorer.voices, scorer.settings, threads)
            minutes = chunks(cells, size=BATCH // CELL, halo=REACH)
            hits = (hit for minute in minutes for hit in self._hits(minute, wanted))
            spans = [self._span(hit, reader) for hit in self._merged(hits)]
        spans.sort(key=lambda span: (span.start_s, span.end_s, span.label))
        return RecordingDetections(tuple(spans), reader.duration_s, (*reader.warnings, *warnings))

    def _hits(self, chunk: Chunk, wanted: Flags) -> Iterator[_Hit]:
        scorer = self._model.scorer
        found = moment_clues(chunk.samples, chunk.own, scorer)
        confidences = self._model.confidence.of_moments(found.clues)
        kept = wanted[found.species] & (confidences >= self._min_confidence)
        at, species = found.cells[kept], found.species[kept]
        cells = chunk.samples[at]
        # Of the species' voices that heard the cell, the one that won the most of it.
        theirs = (scorer.voice_classes == species[:, None]) & (cells["tallies"][..., WEIGHT] > 0)
        voices = np.where(theirs, cells["tallies"][..., :WEIGHT].sum(axis=2), -1).argmax(axis=1)
        edges = cells["edges"][np.arange(len(at)), voices].astype(np.int64)
        edges += (chunk.start - chunk.own.start + at[:, None]) * CELL
        gains = filter_gains(tuple(voice.band for voice in scorer.voices), scorer.settings)
        columns = (species, edges[:, 0], edges[:, 1], confidences[kept])
        return map(
            _Hit, *(column.tolist() for column in columns), cells["spectrum"] * gains[voices]
        )

    def _merged(self, hits: Iterable[_Hit]) -> Iterator[_Hit]:
        gap = _MERGE_S / self._model.settings.analysis.hop_s
        growing: dict[int, _Hit] = {}
        for hit in hits:
            last = growing.get(hit.species)
            if last and hit.start - last.stop <= gap:
                last.stop, last.confidence = hit.stop, max(last.confidence, hit.confidence)
                last.profile = last.profile + hit.profile
                continue
            if last:
                yield last
            growing[hit.species] = hit
        yield from growing.values()

    def _span(self, hit: _Hit, reader: Reader) -> Span:
        analysis = self._model.settings.analysis
        low_hz, high_hz = energy_limits(hit.profile, analysis)
        return Span(
            hit.start * analysis.hop_s,
            min(hit.stop * analysis.hop_s, reader.duration_s),
            self._model.species[hit.species],
            low_hz,
            min(high_hz, reader.source_rate / 2),
            hit.confidence,
            self._channel,
        )
