"""Training on some recordings and testing on the others, fold by fold."""

import logging
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import chain

import pandas as pd

from birdhmm.band import Band
from birdhmm.errors import AudioError, DataError
from birdhmm.evaluation.clips import Clip, clips_of
from birdhmm.evaluation.folds import Fold, split, split_by
from birdhmm.evaluation.metrics import Evaluation
from birdhmm.model.material import Material
from birdhmm.model.recognition import Recognition, recognize_all
from birdhmm.model.settings import Settings
from birdhmm.model.species_model import SpeciesModel
from birdhmm.model.training import train_species
from birdhmm.names import is_noise
from birdhmm.parallel import ordered_map
from birdhmm.progress import track
from birdhmm.text_table import some

_GROUP = 8  # Clips that are heard together.
_TYPES = {"end_s": "float64", "channel": "Int64", "rank": "Int64"}

logger = logging.getLogger(__name__)


def cross_validate(
    material: Material, settings: Settings, *, bands: Mapping[str, tuple[Band, ...]], threads: int
) -> Evaluation:
    """Each fold estimates its own bands (besides those given) and its own calibration."""
    folds = split(material.recordings, seed=settings.seed)
    rows, problems = [], []
    unlearnt: set[str] = set()
    for number, fold in enumerate(folds, 1):
        model = _trained(material, fold, settings, bands, threads)
        clips = [clip for recording in fold.test for clip in clips_of(recording)]
        unlearnt |= {clip.label for clip in clips if not is_noise(clip.label)} - {*model.species}
        openers = [clip.open for clip in clips]
        groups = (openers[first : first + _GROUP] for first in range(0, len(clips), _GROUP))
        results = chain.from_iterable(ordered_map(partial(recognize_all, model), groups, threads))
        progress = track(results, f"Testing fold {number} of {len(folds)}", len(clips))
        for clip, result in zip(clips, progress, strict=True):
            if isinstance(result, AudioError):
                logger.warning("%s; counted as unknown", result)
                problems.append(str(result))
                result = Recognition((), 0.0, ())
            rows.append(_row(clip, fold, result))
    if all(is_noise(str(row["label"])) for row in rows):
        raise DataError("no clip of a species is in a tested fold; put some there")
    if unlearnt:
        logger.warning(
            "all in one fold, so tested on a model that has never heard them, and counted as "
            "wrong: %s; add recordings from another outing",
            some(sorted(unlearnt)),
        )
    predictions = pd.DataFrame(rows).astype(_TYPES)
    return Evaluation(predictions, split_by(material.recordings), tuple(problems))


def _trained(
    material: Material,
    fold: Fold,
    settings: Settings,
    bands: Mapping[str, tuple[Band, ...]],
    threads: int,
) -> SpeciesModel:
    part = material.only(fold.train)
    listed = {name: bands[name] for name in bands if name in part.amounts}
    try:
        return train_species(part, settings, bands=listed, threads=threads)
    except DataError as error:
        raise DataError(f"with fold {fold.name} left out for testing, {error}") from error


def _row(clip: Clip, fold: Fold, result: Recognition) -> dict[str, object]:
    names: Sequence[str] = [candidate.species for candidate in result.candidates]
    best = result.candidates[0] if names else None
    return {
        "file": str(clip.path),
        "start_s": clip.start_s,
        "end_s": clip.start_s + result.duration_s,
        "channel": clip.channel,
        "group": clip.group,
        "fold": fold.name,
        "label": clip.label,
        "species": best.species if best else None,
        "confidence": best.confidence if best else 0.0,
        "accepted": bool(best and best.accepted),
        "right": clip.label in names[:1],
        "rank": names.index(clip.label) + 1 if clip.label in names else None,
    }
