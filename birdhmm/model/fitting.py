"""Fit the voices, and then the back end on what they make of the training audio."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import numpy as np

from birdhmm.arrays import Floats
from birdhmm.band import Band
from birdhmm.frontend.views import CELL, View, runs, timeline, views
from birdhmm.model.back_end import BackEnd, fit_back_end
from birdhmm.model.bands import bands_of
from birdhmm.model.evidence import BATCH, WEIGHT, Cells, weigh
from birdhmm.model.invented import mixed, noise_pieces, stranger
from birdhmm.model.pieces import NOISE, Mark, Piece
from birdhmm.model.scorer import Scorer
from birdhmm.model.settings import Settings
from birdhmm.model.voice import Frames, Voice, fit_voice
from birdhmm.parallel import ordered_map

_BACKGROUND_FRAMES = 3000
_INVENTED_PIECES = 28
_STRANGERS = 0
_MIXED_WEIGHT = 0.3
_NOISE_WEIGHT = 1.0


def fit_scorer(
    pieces: Sequence[Piece], settings: Settings, bands: Mapping[str, Sequence[Band]], threads: int
) -> Scorer:
    """A species in which no view finds any sound is left out."""
    rng = np.random.default_rng(settings.seed)
    noises = noise_pieces(_INVENTED_PIECES * settings.invented_noise, settings.analysis, rng)
    voices = fit_voices([*pieces, *noises], settings, bands, threads)
    scorer = Scorer(settings, voices, None)
    if not (settings.back_end and voices):
        return scorer
    lessons = [(piece, 1.0) for piece in pieces]
    if noises:
        lessons += [(piece, _NOISE_WEIGHT) for piece in noises]
        birds = [piece for piece in pieces if piece.label != NOISE]
        lessons += [
            (stranger(birds[i], rng), _NOISE_WEIGHT)
            for i in rng.integers(len(birds), size=_STRANGERS)
        ]
        if _MIXED_WEIGHT:
            lessons += [
                (mixed(piece, noises[rng.integers(len(noises))], rng), _MIXED_WEIGHT)
                for piece in birds
            ]
    return Scorer(settings, voices, _fit_back_end(lessons, scorer, threads))


def batches(pieces: Sequence[Piece]) -> Iterator[list[Piece]]:
    batch: list[Piece] = []
    frames = 0
    for piece in pieces:
        batch.append(piece)
        frames += len(piece.sound)
        if frames >= BATCH:
            yield batch
            batch, frames = [], 0
    if batch:
        yield batch


def weigh_pieces(pieces: Sequence[Piece], scorer: Scorer, threads: int) -> Iterator[Cells]:
    def weigh_batch(batch: list[Piece]) -> list[Cells]:
        return weigh([piece.sound for piece in batch], scorer.voices, scorer.settings)

    for cells in ordered_map(weigh_batch, batches(pieces), threads):
        yield from cells


def cells_of(mark: Mark) -> slice:
    first = (mark.start + CELL // 2) // CELL
    return slice(
        min(first, (mark.stop - 1) // CELL), max((mark.stop + CELL // 2) // CELL, first + 1)
    )


def fit_voices(
    pieces: Sequence[Piece], settings: Settings, given: Mapping[str, Sequence[Band]], threads: int
) -> tuple[Voice, ...]:
    plan = [
        (species, band)
        for species, estimate in bands_of(pieces, settings).items()
        for band in given.get(species) or [estimate]
    ]
    if any(mark.label == NOISE for piece in pieces for mark in piece.marks):
        plan.append((NOISE, Band(0.0, settings.analysis.rate / 2)))
    frames = sum(len(piece.sound) for piece in pieces) * settings.loud_share / settings.step
    gather = partial(
        _gather,
        plan=plan,
        settings=settings,
        every=max(round(0.7 * frames / _BACKGROUND_FRAMES), 1),
    )
    gathered = list(ordered_map(gather, batches(pieces), threads))

    def fit(index: int) -> Voice | None:
        own = [part for batch in gathered for part in batch[index][0]]
        if not own:
            return None
        totals: Counter[int] = Counter()
        for source, part in own:
            totals[source] += part.weights.sum()
        # Each recording weighs the same, however long or loud.
        frames = Frames(
            np.concatenate([part.features for _, part in own]),
            np.concatenate([part.weights / totals[source] for source, part in own]),
            np.concatenate([part.lengths for _, part in own]),
        )
        everything = np.concatenate([batch[index][1] for batch in gathered])
        return fit_voice(*plan[index], frames, everything, settings)

    return tuple(voice for voice in ordered_map(fit, range(len(plan)), threads) if voice)


def _gather(
    batch: list[Piece], *, plan: list[tuple[str, Band]], settings: Settings, every: int
) -> list[tuple[list[tuple[int, Frames]], Floats]]:
    sounds = [piece.sound for piece in batch]
    starts, gathered = timeline(sounds), []
    for (label, _), view in zip(
        plan, views(sounds, [band for _, band in plan], settings), strict=True
    ):
        own = [
            (id(piece.recording or piece), frames)
            for start, piece in zip(starts, batch, strict=False)
            for mark in piece.marks
            if mark.label == label and not mark.only_not
            if (frames := _frames(view, start + mark.start, start + mark.stop, settings))
        ]
        gathered.append((own, view.features(view.at[::every])))
    return gathered


def _frames(view: View, start: int, stop: int, settings: Settings) -> Frames | None:
    inside = slice(*np.searchsorted(view.at, (start, stop)))
    at = view.at[inside]
    if not len(at):
        return None
    lengths = runs(at)
    weights = view.loudness[inside] ** settings.loudness_weight
    means = np.add.reduceat(weights, np.cumsum(lengths) - lengths) / lengths
    return Frames(view.features(at), np.repeat(means, lengths), lengths)


def _fit_back_end(lessons: list[tuple[Piece, float]], scorer: Scorer, threads: int) -> BackEnd:
    classes = np.array(scorer.classes)
    tallies, targets, known, weights, kinds = [], [], [], [], []
    pieces = [piece for piece, _ in lessons]
    for (piece, weight), cells in zip(lessons, weigh_pieces(pieces, scorer, threads), strict=True):
        for mark in piece.marks:
            tally = cells["tallies"][cells_of(mark)].sum(axis=0)
            if not tally[:, WEIGHT].any():
                continue
            present = [
                other.label
                for other in piece.marks
                if 2 * (min(mark.stop, other.stop) - max(mark.start, other.start))
                > mark.stop - mark.start
            ]
            tallies.append(tally)
            targets.append(np.isin(classes, present))
            known.append(np.isin(classes, [mark.only_not or "", NOISE]) | (mark.only_not is None))
            weights.append(weight)
            kinds.append((mark.label, piece.recording is None))
    totals: Counter[tuple[str, bool]] = Counter()
    for kind, weight in zip(kinds, weights, strict=True):
        totals[kind] += weight
    balanced = np.array(
        [weight / totals[kind] for kind, weight in zip(kinds, weights, strict=True)]
    )
    balanced *= sum(weights) / balanced.sum()
    return fit_back_end(np.array(tallies), np.array(targets, np.float32), np.array(known), balanced)
