"""Counting a survey's detections and drawing the sample to review, in one pass."""

import hashlib
import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import chain, islice, zip_longest

from birdhmm.span import Span
from birdhmm.survey.outcome import Outcome, Result

Hour = tuple[str, int]  # The day, and the hour by the recorder's own clock.


@dataclass(frozen=True, order=True)
class Pick:
    # A digest of the detection: the key of its mark, and its lot in the draw. So the sample is
    # random, yet stays much the same when the page is made again with more recordings.
    key: str
    recording: Outcome = field(compare=False)
    span: Span = field(compare=False)


@dataclass
class Stratum:
    """One species' detections within one tenth of the confidence range."""

    count: int = 0
    picks: list[Pick] = field(default_factory=list)


@dataclass
class SpeciesTally:
    detections: int = 0
    recordings: int = 0
    best_confidence: float = 0.0
    by_hour: Counter[Hour] = field(default_factory=Counter)
    strata: defaultdict[int, Stratum] = field(default_factory=lambda: defaultdict(Stratum))

    def sample(self, size: int) -> list[Pick]:
        """Evenly from the strata, at least one from each, the most confident first."""
        ranked = [sorted(self.strata[tenth].picks) for tenth in sorted(self.strata, reverse=True)]
        in_turn = filter(None, chain.from_iterable(zip_longest(*ranked)))
        # Within a stratum the order stays random, so stopping early biases nothing.
        picks = islice(in_turn, max(size, len(ranked)))
        return sorted(picks, key=lambda pick: (-tenth_of(pick.span), pick.key))


def tally(results: Iterable[tuple[Result, bool]], most: int) -> dict[str, SpeciesTally]:
    """Each result says whether its audio is at hand; only then can it be among the `most` picks."""
    tallies: defaultdict[str, SpeciesTally] = defaultdict(SpeciesTally)
    for (recording, spans), at_hand in results:
        for name in {span.label for span in spans}:
            tallies[name].recordings += 1
        for span in spans:
            species = tallies[span.label]
            species.detections += 1
            species.best_confidence = max(species.best_confidence, span.confidence or 0.0)
            if recording.start:
                species.by_hour[_hour(recording.start + timedelta(seconds=span.start_s))] += 1
            if at_hand:
                stratum = species.strata[tenth_of(span)]
                stratum.count += 1
                stratum.picks.append(Pick(_key(recording, span), recording, span))
                if len(stratum.picks) > 4 * most:
                    stratum.picks = heapq.nsmallest(most, stratum.picks)
    return dict(tallies)


def effort_s(recordings: Iterable[Outcome]) -> dict[Hour, float]:
    """How much was recorded in each hour, without which silence could mean "switched off"."""
    effort: defaultdict[Hour, float] = defaultdict(float)
    for recording in recordings:
        if recording.start and recording.duration_s:
            for hour, seconds in _by_hour(recording.start, recording.duration_s):
                effort[hour] += seconds
    return dict(effort)


def tenth_of(span: Span) -> int:
    """By the confidence as the tables round it, so that a threshold means the same in both."""
    return min(round((span.confidence or 0.0) * 10_000) // 1000, 9)


def _by_hour(start: datetime, duration_s: float) -> Iterator[tuple[Hour, float]]:
    end = start + timedelta(seconds=duration_s)
    while start < end:
        stop = min(end, start.replace(minute=0, second=0, microsecond=0) + timedelta(hours=1))
        yield _hour(start), (stop - start).total_seconds()
        start = stop


def _hour(time: datetime) -> Hour:
    return time.date().isoformat(), time.hour


def _key(recording: Outcome, span: Span) -> str:
    parts = (recording.export_name, recording.content, span.label, span.start_s, span.end_s)
    return hashlib.blake2b(ascii(parts).encode(), digest_size=10).hexdigest()
