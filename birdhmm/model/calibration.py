"""Learn how far scores can be trusted, from models that never heard the recordings they score."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice, repeat

import numpy as np

from birdhmm.arrays import Flags, Floats
from birdhmm.band import Band
from birdhmm.logistic import fit_logistic
from birdhmm.model.clues import Moments, clip_clues, moment_clues
from birdhmm.model.confidence import CAUTIOUS, Confidence
from birdhmm.model.evidence import Cells
from birdhmm.model.examples import Example, examples_of, weigh_pieces
from birdhmm.model.fitting import fit_scorer
from birdhmm.model.hits import FAINT, MERGE, MIN_CONFIDENCE, Hit, hits_of, merged
from birdhmm.model.invented import duets, noise_pieces
from birdhmm.model.margins import fit_margins
from birdhmm.model.pieces import NOISE, Piece
from birdhmm.model.scorer import Scorer
from birdhmm.model.settings import Settings
from birdhmm.progress import track

_FEWEST_EXAMPLES = 6  # Held out, of species that the scoring model knew.
_PLENTY = 400  # Further folds would add time, and nothing to three coefficients.
_CANDIDATES = 2  # Of each clip. Those further down are plainly wrong, and would swamp the fit.
_STIFFNESS = 0.03
_MOMENT_WEIGHT = 0.05  # Neighbouring cells say much the same.
_MOMENT_ODDS = 1.0  # A species fills far less of a survey than of its own training clips.
_INVENTED_PIECES, _DUETS = 7, 30


@dataclass
class _Trials:
    """Clues, each with whether its species was right."""

    clues: list[Floats] = field(default_factory=list)
    right: list[Flags] = field(default_factory=list)

    def fit(self, prior: Floats, weight: float, most_odds: float = np.inf) -> Floats:
        """Right trials together weigh at most `most_odds` times as much as wrong ones."""
        right = np.concatenate(self.right).astype(float)
        odds = (right.sum() + 1) / (len(right) - right.sum() + 1)
        weights = weight * np.where(right, min(most_odds / odds, 1), 1)
        clues = np.concatenate(self.clues)
        # Platt's targets: a few trials, however clear, do not make for certainty.
        rights, wrongs = right.sum(), (1 - right).sum()
        targets = np.where(right, (rights + 1) / (rights + 2), 1 / (wrongs + 2))
        return fit_logistic(clues, targets, weights=weights, prior=prior, stiffness=_STIFFNESS)


@dataclass
class _MomentTrials(_Trials):
    labelled: list[tuple[Piece, Sequence[str], Moments]] = field(default_factory=list)

    def add(self, piece: Piece, cells: Cells, scorer: Scorer) -> Cells:
        """Hands the cells on, so that they need not be kept for a second use."""
        found = moment_clues(cells, slice(None), scorer)
        names = np.array(scorer.species)[found.species]
        present, known = np.zeros((2, len(names)), np.bool_)
        for mark in piece.marks:
            inside = (found.cells >= mark.cells.start) & (found.cells < mark.cells.stop)
            present |= inside & (names == mark.label)
            known |= inside & (names == (mark.only_not or names))
        self.clues.append(found.clues[known])
        self.right.append(present[known])
        if piece.recording and piece.recording.fully_labelled:
            self.labelled.append((piece, scorer.species, found))
        return cells


def calibrate(
    pieces: Sequence[Piece], settings: Settings, bands: Mapping[str, Sequence[Band]], threads: int
) -> Confidence:
    clips, moments, examples = _Trials(), _MomentTrials(), 0
    rng = np.random.default_rng([settings.seed, 1])
    for training, held_out in track(list(_splits(pieces, settings)), "Calibrating"):
        scorer = fit_scorer(training, settings, bands, threads, rough=True)
        if not scorer.species:
            continue
        # A species with one outing is a stranger to this scorer, but not to the final one.
        known = [piece for piece in held_out if piece.label in (NOISE, *scorer.species)]
        known += noise_pieces(_INVENTED_PIECES * settings.invented_noise, settings.analysis, rng)
        pairs = duets(known, _DUETS * settings.invented_noise, rng)
        tried = [*pairs, *known]
        cells = map(moments.add, tried, weigh_pieces(tried, scorer, threads), repeat(scorer))
        weighed = islice(cells, len(pairs), None)  # Duets are trials of moments only.
        # What a counter-example holds is unknown, so no other species is wrong about it.
        if heard := [found for found in examples_of(known, weighed) if not found.mark.only_not]:
            _try_clips(heard, scorer, clips)
            examples += sum(example.mark.label != NOISE for example in heard)
        if examples >= _PLENTY:
            break
    if examples < _FEWEST_EXAMPLES:
        return CAUTIOUS
    clip = clips.fit(CAUTIOUS.clip, 1.0)
    moment = moments.fit(CAUTIOUS.moment, _MOMENT_WEIGHT, _MOMENT_ODDS)
    fitted = replace(CAUTIOUS, clip=clip, moment=moment, calibrated=True)
    trials = ((piece, species, _hits(found, fitted)) for piece, species, found in moments.labelled)
    return replace(fitted, margins=fit_margins(trials))


def _hits(moments: Moments, confidence: Confidence) -> Iterator[Hit]:
    confidences = confidence.of_moments(moments.clues)
    return merged(hits_of(moments, confidences, confidences >= FAINT), MERGE, MIN_CONFIDENCE)


def _splits(
    pieces: Sequence[Piece], settings: Settings
) -> Iterator[tuple[list[Piece], list[Piece]]]:
    """Deal whole groups into folds, species by species, so that each fold has some of each."""
    labels: dict[str, set[str]] = defaultdict(set)
    for piece in pieces:
        labels[_group(piece)].add(piece.label)
    order = sorted(labels, key=lambda group: sorted(labels[group] - {NOISE}))
    turns = {group: turn for turn, group in enumerate(order)}
    count = min(settings.calibration_folds, len(turns))
    for fold in range(count if count > 1 else 0):
        out = {group for group, turn in turns.items() if turn % count == fold}
        yield (
            [piece for piece in pieces if _group(piece) not in out],
            [piece for piece in pieces if _group(piece) in out],
        )


def _group(piece: Piece) -> str:
    assert piece.recording
    return piece.recording.group or str(piece.recording.path)


def _try_clips(examples: list[Example], scorer: Scorer, trials: _Trials) -> None:
    scores, clues = clip_clues(np.array([example.tallies for example in examples]), scorer)
    labels = [example.mark.label for example in examples]
    best = np.argsort(-scores, axis=1)[:, :_CANDIDATES]
    trials.clues.append(np.vstack(list(np.take_along_axis(clues, best[:, :, None], axis=1))))
    trials.right.append((np.array(scorer.species)[best] == np.array(labels)[:, None]).ravel())
