"""Learn how far scores can be trusted, from models that never heard the recordings they score."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from birdhmm.arrays import Flags, Floats
from birdhmm.band import Band
from birdhmm.logistic import fit_logistic
from birdhmm.model.clues import clip_clues, moment_clues
from birdhmm.model.confidence import CAUTIOUS, Confidence
from birdhmm.model.evidence import WEIGHT, Cells
from birdhmm.model.fitting import cells_of, fit_scorer, weigh_pieces
from birdhmm.model.invented import noise_pieces
from birdhmm.model.pieces import NOISE, Piece
from birdhmm.model.scorer import Scorer
from birdhmm.model.settings import Settings
from birdhmm.progress import track

_FEWEST_EXAMPLES = 6  # Held out, of species that the scoring model knew.
_CANDIDATES = 2  # Of each clip. Those further down are plainly wrong, and would swamp the fit.
_STIFFNESS = 0.03
_MOMENT_WEIGHT = 0.05  # Neighbouring cells say much the same.
_INVENTED_PIECES = 7


@dataclass
class _Trials:
    """Clues, each with whether its species was right."""

    clues: list[Floats] = field(default_factory=list)
    right: list[Flags] = field(default_factory=list)

    def fit(self, prior: Floats, weight: float) -> Floats:
        right = np.concatenate(self.right).astype(float)
        weights = np.full(len(right), weight)
        clues = np.concatenate(self.clues)
        return fit_logistic(clues, right, weights=weights, prior=prior, stiffness=_STIFFNESS)


def calibrate(
    pieces: Sequence[Piece], settings: Settings, bands: Mapping[str, Sequence[Band]], threads: int
) -> Confidence:
    clips, moments, examples = _Trials(), _Trials(), 0
    rng = np.random.default_rng([settings.seed, 1])
    for training, held_out in track(list(_splits(pieces, settings)), "Calibrating"):
        scorer = fit_scorer(training, settings, bands, threads)
        if not scorer.species:
            continue
        # A species with one outing is a stranger to this scorer, but not to the final one.
        known = [piece for piece in held_out if piece.label in (NOISE, *scorer.species)]
        known += noise_pieces(_INVENTED_PIECES * settings.invented_noise, settings.analysis, rng)
        wholes: dict[tuple[int, str], Floats] = {}
        for piece, cells in zip(known, weigh_pieces(known, scorer, threads), strict=True):
            _try_moments(piece, cells, scorer, moments)
            for mark in piece.marks:
                key = id(mark if mark.timed else piece.recording or piece), mark.label
                wholes[key] = wholes.get(key, 0) + cells["tallies"][cells_of(mark)].sum(axis=0)
        heard = {key: tally for key, tally in wholes.items() if tally[:, WEIGHT].any()}
        if heard:
            labels = [label for _, label in heard]
            _try_clips(np.array(list(heard.values())), labels, scorer, clips)
            examples += len(labels) - labels.count(NOISE)
    if examples < _FEWEST_EXAMPLES:
        return CAUTIOUS
    return Confidence(
        clips.fit(CAUTIOUS.clip, 1.0), moments.fit(CAUTIOUS.moment, _MOMENT_WEIGHT), calibrated=True
    )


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


def _try_clips(tallies: Floats, labels: list[str], scorer: Scorer, trials: _Trials) -> None:
    scores, clues = clip_clues(tallies, scorer)
    best = np.argsort(-scores, axis=1)[:, :_CANDIDATES]
    trials.clues.append(np.vstack(list(np.take_along_axis(clues, best[:, :, None], axis=1))))
    trials.right.append((np.array(scorer.species)[best] == np.array(labels)[:, None]).ravel())


def _try_moments(piece: Piece, cells: Cells, scorer: Scorer, trials: _Trials) -> None:
    species = np.array(scorer.species)
    present, known = np.zeros((2, len(cells), len(species)), np.bool_)
    for mark in piece.marks:
        present[cells_of(mark)] |= species == mark.label
        known[cells_of(mark)] |= species == (mark.only_not or species)
    found = moment_clues(cells, slice(None), scorer)
    judged = known[found.cells, found.species]
    trials.clues.append(found.clues[judged])
    trials.right.append(present[found.cells, found.species][judged])
