"""Fit a voice for each band of each species, and one for noise."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from birdhmm.arrays import Floats, Integers
from birdhmm.band import Band
from birdhmm.frontend.prefilter import band_gains
from birdhmm.frontend.quantiles import WINDOW
from birdhmm.frontend.views import views
from birdhmm.hmm import GmmHmm, Mixtures, fit_hmm
from birdhmm.model.bands import bands_of
from birdhmm.model.pieces import NOISE, Mark, Piece, batches
from birdhmm.model.settings import Settings
from birdhmm.model.voice import Voice
from birdhmm.parallel import ordered_map
from birdhmm.progress import track

_SAMPLED_FRAMES = 60_000  # Of all the training audio, from which backgrounds are learnt.
_BACKGROUND_FRAMES = 3000  # Of those that a view chooses there.
_BACKGROUND_ITERATIONS = 2
_VARIANCE_FLOOR = 0.01  # Of each feature's variance.


def fit_voices(
    pieces: Sequence[Piece],
    settings: Settings,
    given: Mapping[str, Sequence[Band]],
    threads: int,
    *,
    rough: bool,
) -> tuple[Voice, ...]:
    """A view that chooses no frame of its species gets no voice.

    Voices learn from every frame; `rough` ones only from those that are scored, in fewer rounds.
    """
    learning = replace(settings, step=1)
    if rough:
        learning = replace(settings, iterations=-(-settings.iterations // 2))
    bands = {name: given.get(name) or [band] for name, band in bands_of(pieces, settings).items()}
    bands[NOISE] = [Band(0.0, settings.analysis.rate / 2)]
    plan = [(label, band) for label, listed in bands.items() for band in listed]
    real = [piece for piece in pieces if piece.recording]
    samples = _sample_everything(real, [band for _, band in plan], settings, threads)

    def fit(index: int) -> Voice | None:
        label, band = plan[index]
        marks = [mark for piece in pieces for mark in piece.marks if mark.label == label]
        fitting = [mark for mark in marks if _suits(mark, band, bands[label], settings)]
        wanted = {id(mark) for mark in fitting or marks if not mark.only_not}
        parts = list(_own_frames(pieces, wanted, band, learning))
        if not parts:
            return None
        hmm, background = _fit_models(parts, samples[index], learning)
        # It may be shown fewer frames than it learnt from.
        transitions = np.linalg.matrix_power(hmm.transitions, settings.step // learning.step)
        return Voice(label, band, replace(hmm, transitions=transitions), background)

    voices = track(ordered_map(fit, range(len(plan)), threads), "Fitting", len(plan))
    return tuple(filter(None, voices))


def _suits(mark: Mark, band: Band, bands: Sequence[Band], settings: Settings) -> bool:
    """Whether the mark is of this signal type: no other of the species' bands holds far more."""
    if len(bands) == 1:
        return True
    inside = [mark.profile @ band_gains(other, 4, settings.analysis) for other in bands]
    return bool(inside[bands.index(band)] >= max(inside) / 2)


def _sample_everything(
    pieces: Sequence[Piece], bands: list[Band], settings: Settings, threads: int
) -> list[list[Floats]]:
    """For each band, features of whatever its view hears in the training audio."""
    if not settings.background_gaussians:
        return [[] for _ in bands]
    rng, excerpts, frames = np.random.default_rng(settings.seed), [], 0
    for index in rng.permutation(len(pieces)):
        sound = pieces[index].sound
        excerpt = sound[rng.integers(max(len(sound) - WINDOW, 0) + 1) :][:WINDOW]
        excerpts.append(Piece(excerpt, (), None))
        if (frames := frames + len(excerpt)) >= _SAMPLED_FRAMES:
            break
    every = max(int(frames * settings.loud_share / settings.step / _BACKGROUND_FRAMES), 1)

    def sample(batch: list[Piece]) -> list[Floats]:
        heard = views([piece.sound for piece in batch], bands, settings)
        return [view.features[::every].copy("F") for view in heard]

    return list(map(list, zip(*ordered_map(sample, batches(excerpts), threads), strict=True)))


# Its example; features (n, D); their weights (n,), constant within a run; the runs' lengths.
_Part = tuple[int, Floats, Floats, Integers]


def _own_frames(
    pieces: Sequence[Piece], marks: set[int], band: Band, settings: Settings
) -> Iterator[_Part]:
    for batch in batches([piece for piece in pieces if not marks.isdisjoint(map(id, piece.marks))]):
        (view,) = views([piece.sound for piece in batch], [band], settings)
        for start, piece in zip(view.sound.timeline.starts, batch, strict=True):
            for mark in piece.marks:
                first, stop = view.at.searchsorted((start + mark.start, start + mark.stop))
                if id(mark) in marks and stop > first:
                    inside = slice(first, stop)
                    later_runs = view.firsts[first + 1 : stop]
                    bounds = np.flatnonzero(np.concatenate([[True], later_runs, [True]]))
                    lengths = bounds[1:] - bounds[:-1]
                    totals = np.add.reduceat(view.weights[inside], bounds[:-1])
                    weights = (totals / lengths).repeat(lengths)
                    yield piece.example(mark), view.features[inside], weights, lengths


def _fit_models(
    parts: list[_Part], sample: list[Floats], settings: Settings
) -> tuple[GmmHmm, Mixtures | None]:
    sources, features, weights, lengths = zip(*parts, strict=True)
    own, frame_weights = np.concatenate(features), np.concatenate(weights)
    # Each example weighs the same, however long or loud.
    owners = np.repeat(np.unique(sources, return_inverse=True)[1], list(map(len, weights)))
    frame_weights /= np.bincount(owners, frame_weights)[owners]
    everything = np.concatenate([*sample, own[:: -(-len(own) // 100)]]) if sample else own
    centre, spread = everything.mean(axis=0), everything.std(axis=0)
    spread = np.maximum(spread, 1e-2 * np.abs(everything).max(axis=0) + 1e-3)
    hmm = fit_hmm(
        (own - centre) / spread,
        np.concatenate(lengths),
        frame_weights=frame_weights,
        states=settings.states,
        mixtures=settings.mixtures,
        topology=settings.topology,
        variance_floor=_VARIANCE_FLOOR,
        iterations=settings.iterations,
        seed=settings.seed,
    )
    background = _fit_background((everything - centre) / spread, settings) if sample else None
    usual = background.weights[0] @ background.variances[0] if background else np.ones(len(centre))

    def finished(mixtures: Mixtures) -> Mixtures:
        shrunk = mixtures.shrunk(usual, settings.shrinkage)
        return Mixtures(
            shrunk.weights, shrunk.means * spread + centre, shrunk.variances * spread**2
        )

    return replace(hmm, mixtures=finished(hmm.mixtures)), background and finished(background)


def _fit_background(frames: Floats, settings: Settings) -> Mixtures:
    return fit_hmm(
        frames,
        [len(frames)],
        states=1,
        mixtures=settings.background_gaussians,
        topology="ergodic",
        variance_floor=_VARIANCE_FLOOR,
        iterations=_BACKGROUND_ITERATIONS,
        seed=settings.seed,
    ).mixtures
