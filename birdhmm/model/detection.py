"""When, and at what pitch, each species is heard in a recording of any length."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from birdhmm.arrays import Flags
from birdhmm.audio import AudioReader
from birdhmm.audio.reader import Reader
from birdhmm.detections import RecordingDetections
from birdhmm.frontend.bands import energy_limits
from birdhmm.frontend.chunks import Chunk, chunks
from birdhmm.frontend.timeline import CELL
from birdhmm.frontend.views import BATCH
from birdhmm.model.archive import digest
from birdhmm.model.bandwidth import possible_species
from birdhmm.model.clues import REACH, moment_clues
from birdhmm.model.evidence import weigh_stream
from birdhmm.model.hits import FAINT, MERGE, MIN_CONFIDENCE, Hit, hits_of, merged
from birdhmm.model.species_model import SpeciesModel
from birdhmm.parallel import single_threaded_blas
from birdhmm.span import Span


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
        possible, warnings = possible_species(scorer, reader.source_rate)
        wanted = possible & np.isin(scorer.species, self._species)
        with single_threaded_blas():
            cells = weigh_stream(reader.blocks(), scorer.voices, scorer.settings, threads)
            minutes = chunks(cells, size=BATCH // CELL, halo=REACH)
            hits = (hit for minute in minutes for hit in self._hits(minute, wanted))
            gap = max(MERGE, int(self._model.confidence.margins.sum()))
            spans = [self._span(hit, reader) for hit in merged(hits, gap, self._min_confidence)]
        spans = [replace(span, end_s=min(span.end_s, reader.duration_s)) for span in spans]
        spans.sort(key=lambda span: (span.start_s, span.end_s, span.label))
        return RecordingDetections(tuple(spans), reader.duration_s, (*reader.warnings, *warnings))

    def _hits(self, chunk: Chunk, wanted: Flags) -> Iterator[Hit]:
        moments = moment_clues(chunk.samples, chunk.own, self._model.scorer)
        confidences = self._model.confidence.of_moments(moments.clues)
        kept = wanted[moments.species] & (confidences >= min(FAINT, self._min_confidence))
        return hits_of(moments, confidences, kept, (chunk.start - chunk.own.start) * CELL)

    def _span(self, hit: Hit, reader: Reader) -> Span:
        analysis = self._model.settings.analysis
        before, after = self._model.confidence.margins.tolist()
        low_hz, high_hz = energy_limits(hit.profile, analysis)
        high_hz = min(high_hz, reader.source_rate / 2)
        return Span(
            max(hit.start - before, 0) * analysis.hop_s,
            (hit.stop + after) * analysis.hop_s,
            self._model.species[hit.species],
            min(low_hz, 0.95 * high_hz),
            high_hz,
            hit.confidence,
            self._channel,
        )
