"""Joining confident moments into vocalizations."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from birdhmm.arrays import Flags, Floats
from birdhmm.model.clues import Moments

MIN_CONFIDENCE = 0.85
FAINT = 0.8  # A vocalization that is sure of one moment also takes in neighbours this likely.
MERGE = 60  # Frames. Hits of one species that are closer than this are one vocalization.


@dataclass
class Hit:
    species: int
    start: int  # Frames.
    stop: int
    confidence: float
    profile: Floats  # (B,): the foreground's energy, through the species' filter.


def hits_of(moments: Moments, confidences: Floats, kept: Flags, offset: int = 0) -> Iterator[Hit]:
    starts, stops = (moments.edges[kept] + offset).T
    columns = (moments.species[kept], starts, stops, confidences[kept])
    return map(Hit, *(column.tolist() for column in columns), moments.profiles[kept])


def merged(hits: Iterable[Hit], gap: int, min_confidence: float) -> Iterator[Hit]:
    """`hits` come in order of time. A vocalization is as sure as its surest moment."""
    growing: dict[int, Hit] = {}
    for hit in hits:
        last = growing.get(hit.species)
        if last and hit.start - last.stop <= gap:
            last.stop, last.confidence = hit.stop, max(last.confidence, hit.confidence)
            last.profile = last.profile + hit.profile
            continue
        if last and last.confidence >= min_confidence:
            yield last
        growing[hit.species] = hit
    yield from (hit for hit in growing.values() if hit.confidence >= min_confidence)
