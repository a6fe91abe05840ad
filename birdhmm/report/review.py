"""The page on which a survey is looked over and a sample of its detections is judged."""

import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path

from birdhmm.audio import read_excerpt
from birdhmm.detections import detection_rows
from birdhmm.errors import AudioError, SettingsError
from birdhmm.files import PathLike
from birdhmm.parallel import ordered_map, usable_cores
from birdhmm.progress import track
from birdhmm.report.media import sound_uri, spectrogram_uri
from birdhmm.report.pages import check_page_target, write_page
from birdhmm.report.review_tally import Hour, Pick, SpeciesTally, effort_s, tally, tenth_of
from birdhmm.survey.formats import settings_text
from birdhmm.survey.outcome import Outcome, audio_hours, fingerprint
from birdhmm.survey.resume import follow_folder
from birdhmm.survey.store import Store
from birdhmm.survey.summary import duration_text
from birdhmm.tables import csv_lines, printable

MAX_PER_SPECIES = 500
_USUAL_PER_SPECIES, _USUAL_CLIPS = 30, 600
_MAX_CLIPS = 5000  # About 150 MB, past which browsers struggle.
_MARGIN_S, _SHORTEST_CLIP_S, _LONGEST_CLIP_S = 0.5, 3.0, 10.0
_MARK_COLUMNS = ("path", "label", "start_s", "end_s", "low_hz", "high_hz", "verdict", "channel")

logger = logging.getLogger(__name__)


def write_review(folder: PathLike, *, per_species: int | None = None) -> Path:
    """Make the review page of a `detect` output folder, as `review.html` in it.

    It holds `per_species` detections of each species: by default 30, or fewer for many species.
    """
    if per_species is not None and not 1 <= per_species <= MAX_PER_SPECIES:
        raise SettingsError(f"choose 1 to {MAX_PER_SPECIES} detections a species to review")
    folder = Path(folder)
    target = folder / "review.html"
    check_page_target(target)
    with closing(Store.existing(folder)) as store:
        with store.transaction():
            follow_folder(folder, store)
        outcomes, identity = store.outcomes(), store.fact("identity", {})
        with_birds = [outcome for outcome in outcomes if outcome.detections]
        gone = {o.path: o for o in with_birds if fingerprint(o.path)[0] != o.content}
        results = ((r, r.outcome.path not in gone) for r in store.results(with_birds))
        tallies = tally(results, per_species or _USUAL_PER_SPECIES)
    if gone:
        logger.warning(
            "recordings that are missing or changed, and cannot be reviewed: %d, such as %s; "
            "if they have moved, run `detect` on their new place with the same --output",
            len(gone),
            next(iter(gone)),
        )

    size = per_species or min(_USUAL_PER_SPECIES, _USUAL_CLIPS // max(len(tallies), 1))
    samples = {name: species.sample(size) for name, species in tallies.items()}
    picks = [pick for sample in samples.values() for pick in sample]
    if per_species and len(picks) > _MAX_CLIPS:
        raise SettingsError(f"a page holds {_MAX_CLIPS} detections at most; choose fewer a species")
    clips, effort = _clips(picks), effort_s(outcomes)
    hours = sorted(effort)
    species = [
        _species(name, tallies[name], [clips[pick.key] for pick in samples[name]], hours)
        for name in sorted(tallies, key=lambda name: (-tallies[name].detections, name))
    ]
    done = [outcome for outcome in outcomes if outcome.status == "done"]
    write_page(
        target,
        "review.html",
        name=folder.resolve().name,
        done=done,
        audio=duration_text(audio_hours(done)),
        failed=[outcome for outcome in outcomes if outcome.status == "failed"],
        waiting=[outcome for outcome in outcomes if outcome.status == "waiting"],
        gone=list(gone.values()),
        clock_note=_clock_note(done),
        settings=settings_text(identity),
        survey={
            "folder": str(folder.resolve()),
            "minConfidence": identity.get("min_confidence", 0),
            "markHeader": csv_lines([_MARK_COLUMNS]),
            "hours": [(*hour, effort[hour]) for hour in hours],
            "species": species,
        },
    )
    return target


def _species(
    name: str, species: SpeciesTally, clips: Sequence[object], hours: Sequence[Hour]
) -> dict[str, object]:
    return {
        "name": printable(name),
        "detections": species.detections,
        "recordings": species.recordings,
        "days": len({day for day, _ in species.by_hour}),
        "best": species.best_confidence,
        "byHour": [species.by_hour[hour] for hour in hours],
        "strata": sorted(((tenth, s.count) for tenth, s in species.strata.items()), reverse=True),
        "clips": clips,
    }


def _clips(picks: Sequence[Pick]) -> dict[str, Mapping[str, object]]:
    # One frequency scale for each species, so that its pictures can be compared at a glance.
    highest_hz: defaultdict[str, float] = defaultdict(float)
    for span in (pick.span for pick in picks):
        highest_hz[span.label] = max(highest_hz[span.label], span.high_hz or 0.0)
    made = ordered_map(lambda pick: _clip(pick, highest_hz[pick.span.label]), picks, usable_cores())
    clips = track(made, "Cutting clips", len(picks))
    return {pick.key: clip for pick, clip in zip(picks, clips, strict=True)}


def _clip(pick: Pick, highest_hz: float) -> Mapping[str, object]:
    recording, span = pick.recording, pick.span
    [row] = detection_rows(printable(recording.file), [span], recording.start)
    mark = (str(recording.path), span.label, row.start_s, row.end_s, row.low_hz, row.high_hz, "")
    clip = {
        "key": pick.key,
        "tenth": tenth_of(span),
        "row": row._asdict(),
        "channel": span.channel,
        # Up to the verdict. The path is absolute, as the browser chooses where marks are saved.
        "markLine": csv_lines([mark]).removesuffix("\n"),
    }
    margin_s = max(_MARGIN_S, (_SHORTEST_CLIP_S - (span.end_s - span.start_s)) / 2)
    start_s = max(span.start_s - margin_s, 0.0)
    length_s = min(span.end_s - span.start_s + 2 * margin_s, _LONGEST_CLIP_S)
    rate = 24_000 if highest_hz <= 11_500 else 48_000
    top_hz = min(rate // 2, 2000 * (highest_hz // 1400 + 1))
    try:
        samples, _ = read_excerpt(recording.path, start_s, start_s + length_s, rate, span.channel)
    except AudioError as error:
        return clip | {"problem": printable(str(error))}
    return clip | {
        "startS": start_s,
        "lengthS": len(samples) / rate,
        "topHz": top_hz,
        "image": spectrogram_uri(samples, rate, top_hz=top_hz),
        "sound": sound_uri(samples, rate),
    }


def _clock_note(done: Sequence[Outcome]) -> str:
    zones = {outcome.start.tzname() or "no stated zone" for outcome in done if outcome.start}
    note = f"Times are as the recorders' clocks gave them ({', '.join(sorted(zones))})."
    untimed = sum(outcome.start is None for outcome in done)
    return f"{note} Recordings left out for want of a start time: {untimed:,}." if untimed else note
