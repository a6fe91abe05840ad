"""What a model is trained on: each recording decoded once, and a bounded sample of it kept."""

import heapq
import logging
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import count

from birdhmm.audio import AudioReader
from birdhmm.corpus import Recording, check_spans
from birdhmm.corpus.recording import marked_channel
from birdhmm.errors import AudioError, DataError, SettingsError
from birdhmm.frontend.spectrum import Analysis
from birdhmm.model.pieces import NOISE, Piece, class_of, cut_pieces
from birdhmm.model.settings import MAX_VIEWS, Settings
from birdhmm.parallel import ordered_map
from birdhmm.progress import track

MAX_SPECIES_S = 1200.0  # More than this adds time, and next to nothing to 48 Gaussians.
_MAX_BYTES = 800e6  # For all species together.

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Amount:
    recordings: int
    seconds: float


@dataclass(frozen=True)
class Material:
    pieces: tuple[Piece, ...]
    recordings: tuple[Recording, ...]  # The usable ones.
    seconds: tuple[Counter[str], ...]  # Of each label in each of them, sampled or not.
    problems: tuple[str, ...] = ()

    @property
    def amounts(self) -> dict[str, Amount]:
        found: dict[str, list[float]] = defaultdict(list)
        for seconds in self.seconds:
            for label, total in seconds.items():
                found[label].append(total)
        return {label: Amount(len(found[label]), sum(found[label])) for label in sorted(found)}

    def only(self, recordings: Iterable[Recording]) -> "Material":
        wanted = {id(recording) for recording in recordings}
        kept = [i for i, recording in enumerate(self.recordings) if id(recording) in wanted]
        return Material(
            tuple(piece for piece in self.pieces if id(piece.recording) in wanted),
            tuple(self.recordings[i] for i in kept),
            tuple(self.seconds[i] for i in kept),
        )


def read_material(recordings: Sequence[Recording], settings: Settings, *, threads: int) -> Material:
    """Raises DataError if a species is left with no audio."""
    marked = Counter(class_of(span.label) for recording in recordings for span in recording.spans)
    labels = marked.keys() | {class_of(r.label) for r in recordings if r.label}
    if len(labels - {NOISE}) > MAX_VIEWS:
        raise SettingsError(
            f"the data has {len(labels)} labels, over the limit of {MAX_VIEWS} species; "
            "if these are not species, pick another column with --label-column"
        )
    analysis = settings.analysis
    _check_boxes(recordings, analysis)
    row_bytes = 4 * (analysis.bands if settings.filtering == "spectrum" else analysis.hop)
    most = min(MAX_SPECIES_S / analysis.hop_s, _MAX_BYTES / row_bytes / (len(labels) + 1))
    new_sample = partial(_Sample, most, marked)
    sample, usable, seconds, problems = new_sample(), [], [], []
    readings = ordered_map(
        partial(_read, settings=settings, new_sample=new_sample), recordings, threads
    )
    for index, reading in enumerate(track(readings, "Reading", len(recordings))):
        for warning in reading.warnings:
            logger.warning("%s", warning)
        if reading.problem:
            problems.append(reading.problem)
            continue
        usable.append(recordings[index])
        seconds.append(reading.seconds)
        # Every recording's first piece goes in before any recording's second.
        ranks: Counter[str] = Counter()
        for piece in reading.pieces:
            quota = sample.quota(piece)
            ranks[quota] += 1
            sample.add(piece, (ranks[quota], _lot(piece)))
    material = Material(tuple(sample.pieces()), tuple(usable), tuple(seconds), tuple(problems))
    if missing := sorted(labels - {NOISE} - material.amounts.keys()):
        for problem in problems:
            logger.warning("%s", problem)
        raise DataError(
            f"no usable audio for {', '.join(missing)}; add recordings that can be read and "
            "are not silent, or take the species out"
        )
    return material


def _check_boxes(recordings: Sequence[Recording], analysis: Analysis) -> None:
    heard: dict[str, bool] = defaultdict(bool)
    for span in (span for recording in recordings for span in recording.spans):
        low_hz, high_hz = span.low_hz or 0, span.high_hz or analysis.high_hz
        heard[class_of(span.label)] |= low_hz < analysis.high_hz and high_hz > analysis.low_hz
    if unheard := sorted(label for label in heard.keys() - {NOISE} if not heard[label]):
        raise DataError(
            f"every box of {', '.join(unheard)} lies outside the {analysis.low_hz:g} to "
            f"{analysis.high_hz:g} Hz that this preset hears; take the species out"
        )


@dataclass(frozen=True)
class _Reading:
    pieces: Sequence[Piece] = ()
    seconds: Counter[str] = field(default_factory=Counter)
    warnings: Sequence[str] = ()
    problem: str = ""


def _read(
    recording: Recording, *, settings: Settings, new_sample: Callable[[], "_Sample"]
) -> _Reading:
    sample, seconds = new_sample(), Counter[str]()
    try:
        reader = AudioReader(recording.path, settings.analysis.rate, marked_channel(recording))
        for piece in cut_pieces(recording, reader, settings):
            if piece.label == NOISE or piece.sound.any():
                sample.add(piece, (0, _lot(piece)))
                for mark in piece.marks:
                    length_s = (mark.stop - mark.start) * settings.analysis.hop_s
                    seconds.update({mark.label: length_s})
        check_spans(recording, reader.duration_s)
    except (AudioError, DataError) as error:
        return _Reading(problem=str(error))
    if not seconds:
        return _Reading(problem=f"{recording.path}: it holds only digital silence")
    return _Reading(sample.pieces(), seconds, reader.warnings)


def _lot(piece: Piece) -> int:
    """A random number that does not depend on the order or the names of the files."""
    return zlib.crc32(piece.sound[len(piece.sound) // 2].data)


class _Sample:
    """Keeps the pieces with the lowest keys, up to `most` frames for each label."""

    def __init__(self, most: float, marked: Counter[str]) -> None:
        self._most = most
        self._marked = marked
        self._heaps: dict[str, list[tuple[int, int, int, Piece]]] = defaultdict(list)
        self._frames: Counter[str] = Counter()
        self._arrivals = count()

    def quota(self, piece: Piece) -> str:
        """Its rarest label, so that a common bird's calls do not crowd out one heard among them."""
        labels = [f"not {mark.only_not}" if mark.only_not else mark.label for mark in piece.marks]
        return min(labels, key=lambda label: (label == NOISE, self._marked[label]))

    def add(self, piece: Piece, key: tuple[int, int]) -> None:
        quota = self.quota(piece)
        heap = self._heaps[quota]
        heapq.heappush(heap, (-key[0], -key[1], next(self._arrivals), piece))
        self._frames[quota] += len(piece.sound)
        while self._frames[quota] > self._most and len(heap) > 1:
            self._frames[quota] -= len(heapq.heappop(heap)[-1].sound)

    def pieces(self) -> list[Piece]:
        """In the order of their arrival."""
        entries = [entry for heap in self._heaps.values() for entry in heap]
        return [entry[-1] for entry in sorted(entries, key=lambda entry: entry[2])]
