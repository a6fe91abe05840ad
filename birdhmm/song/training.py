"""Learn one bird's syllable types, its gaps and its syllable order."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from birdhmm.arrays import Floats
from birdhmm.errors import DataError
from birdhmm.hmm import Mixtures, fit_hmm
from birdhmm.logistic import fit_logistic
from birdhmm.parallel import ordered_map
from birdhmm.song.examples import Edge, Example, Examples, GapPiece
from birdhmm.song.model import SongModel
from birdhmm.song.network import Chain, SyllableType, connect
from birdhmm.song.settings import SyllableSettings

_EDGE_STIFFNESS = 4.0
_EDGE_WEIGHT = 8  # Lets the edge classifiers outvote the Gaussians.
_FITS_PER_TYPE = 20  # Examples that show how well a true syllable fits.
_VARIANCE_FLOOR = 1e-3
_EXAMPLES_PER_GAUSSIAN = 8
_PRIOR_EXAMPLES = 2  # The variance of all frames counts as this many examples of each type.
_ODD_LENGTH = 3  # An example this many times longer or shorter than is usual is a stray mark.


def train_song(
    examples: Examples, noises: Sequence[Floats], settings: SyllableSettings, *, threads: int = 1
) -> SongModel:
    """`noises` are features (T, D) of what else might be heard. None need be standardized."""
    if not examples.syllables:
        raise DataError("no syllables are labelled: mark each one's onset and offset, in seconds")
    if not examples.gaps.items:
        raise DataError("the labels cover everything: leave the gaps between syllables unmarked")
    if examples.unused_marks:
        logging.getLogger(__name__).warning(
            "marks left out as too short, too long or on top of others: %d", examples.unused_marks
        )

    labels = sorted(examples.syllables)
    samples = [examples.syllables[label].items for label in labels]
    gaps = [piece.frames for piece in examples.gaps.items]
    pooled = np.vstack([e.body[::4] for sample in samples for e in sample] + gaps[::4])
    centre, spread = pooled.mean(axis=0, dtype=np.float64), pooled.std(axis=0, dtype=np.float64)
    spread[spread < 1e-6] = 1
    fitter = _Fitter(settings, centre.astype(np.float32), spread.astype(np.float32))
    types = list(
        ordered_map(
            lambda pair: fitter.syllable_type(*pair), zip(labels, samples, strict=True), threads
        )
    )
    unsung = _without_song(examples.gaps.items, types, samples, fitter) or gaps
    fit_sounds = partial(fitter.chain, states=1, mixtures=settings.gap_mixtures)
    gap, noise = ordered_map(fit_sounds, (unsung, noises), threads)

    start, transitions, sings = connect(types, examples.steps)
    return SongModel(
        labels=tuple(labels),
        emission_scale=settings.emission_scale,
        centre=fitter.centre,
        spread=fitter.spread,
        syllables=_stack([chain.mixtures for kind in types for chain in kind.chains]),
        gap=gap.mixtures,
        noise=noise.mixtures,
        edge_tests=np.vstack([kind.edge_tests for kind in types], dtype=np.float32),
        start=start,
        transitions=transitions,
        sings=sings,
    )


@dataclass(frozen=True)
class _Fitter:
    settings: SyllableSettings
    centre: Floats
    spread: Floats

    def syllable_type(self, label: str, examples: Sequence[Example]) -> SyllableType:
        usual = sorted(len(e.body) for e in examples)[len(examples) // 2]
        examples = [e for e in examples if 1 / _ODD_LENGTH < len(e.body) / usual < _ODD_LENGTH]
        # Where syllables always touch there are no edges, and the syllable's own ends stand in.
        leads = [e.lead for e in examples if len(e.lead)] or [e.body[:1] for e in examples]
        tails = [e.tail for e in examples if len(e.tail)] or [e.body[-1:] for e in examples]
        settings = self.settings
        states = max(min(settings.states, usual // 2), 2)
        onset, offset = (
            self.edge([e.onset for e in examples]),
            self.edge([e.offset for e in examples]),
        )
        tests = np.array([-onset, onset, np.zeros_like(onset), offset, -offset])
        return SyllableType(
            label,
            self.chain(leads, 1, settings.mixtures),
            self.chain([e.body for e in examples], states, settings.mixtures),
            self.chain(tails, 1, settings.mixtures),
            tests.repeat([1, 1, states - 2, 1, 1], axis=0),
        )

    def edge(self, edges: Sequence[Edge]) -> Floats:
        """The log odds that a frame is inside the syllable.

        Gaussians say which syllable is sung, but place its edges only to a few frames. A
        classifier that tells just inside from just outside learns where the marks are put.
        """
        frames = np.vstack([edge.frames for edge in edges])
        inside = np.concatenate([edge.inside for edge in edges])
        # The features beyond the Gaussians' are differences of log level, and need no scaling.
        others = (0, frames.shape[1] - len(self.centre))
        centre, spread = np.pad(self.centre, others), np.pad(self.spread, others, constant_values=1)
        fitted = fit_logistic((frames - centre) / spread, inside, stiffness=_EDGE_STIFFNESS)
        weights = fitted[:-1] / spread
        return _EDGE_WEIGHT * np.append(weights, fitted[-1] - weights @ centre)

    def standardized(self, frames: Floats) -> Floats:
        return (frames - self.centre) / self.spread

    def chain(self, sequences: Sequence[Floats], states: int, mixtures: int) -> Chain:
        """The fewer the sequences, the fewer and broader the Gaussians."""
        settings = self.settings
        frames = self.standardized(np.vstack(sequences))
        lengths = [len(sequence) for sequence in sequences]
        model = fit_hmm(
            frames,
            lengths,
            states=states,
            mixtures=min(mixtures, max(len(lengths) // _EXAMPLES_PER_GAUSSIAN, 1)),
            topology="left-to-right",
            variance_floor=_VARIANCE_FLOOR,
            iterations=settings.iterations,
            seed=settings.seed,
        )
        stays = np.bincount(model.viterbi(frames, lengths), minlength=states) / len(lengths)
        trust = (1 - settings.shrinkage) * len(lengths) / (len(lengths) + _PRIOR_EXAMPLES)
        return Chain(model.mixtures.shrunk(np.ones(len(self.centre)), 1 - trust), stays)


def _without_song(
    pieces: Sequence[GapPiece],
    types: Sequence[SyllableType],
    samples: Sequence[Sequence[Example]],
    fitter: _Fitter,
) -> list[Floats]:
    """The gaps, less any doubtful ones that fit a syllable as well as the labelled ones do."""
    bodies = _stack([kind.body.mixtures for kind in types])

    def fits(frames: Floats) -> Floats:
        return np.asarray(bodies.log_likelihoods(fitter.standardized(frames)).max(axis=1))

    sung = np.concatenate([fits(e.body) for sample in samples for e in sample[:_FITS_PER_TYPE]])
    usual = np.quantile(sung, 0.25)
    return [p.frames for p in pieces if not (p.doubtful and np.mean(fits(p.frames) > usual) > 0.2)]


def _stack(parts: Sequence[Mixtures]) -> Mixtures:
    """All states in one Mixtures. Where a state has fewer Gaussians, they are split in copies."""
    most = max(part.weights.shape[1] for part in parts)
    weights, means, variances = [], [], []
    for part in parts:
        picks = np.arange(most) % part.weights.shape[1]
        weights.append(part.weights[:, picks] / np.bincount(picks)[picks])
        means.append(part.means[:, picks])
        variances.append(part.variances[:, picks])
    return Mixtures(np.vstack(weights), np.vstack(means), np.vstack(variances))
