"""Finding each vocalization in long recordings."""

import logging
from collections.abc import Iterable
from typing import TYPE_CHECKING

from birdhmm.audio import ArrayReader
from birdhmm.detections import detection_rows, detection_table
from birdhmm.errors import AudioError, SettingsError
from birdhmm.model.detection import SpeciesDetector
from birdhmm.model.species_model import SpeciesModel
from birdhmm.names import near_match, species_key
from birdhmm.survey import Survey
from birdhmm.text_table import some

if TYPE_CHECKING:
    import pandas as pd

logger = logging.getLogger(__name__)


def make_detector(
    model: SpeciesModel,
    *,
    min_confidence: float | None,
    species: str | Iterable[str] | None,
    channel: int | None,
) -> SpeciesDetector:
    if min_confidence is not None and not 0 <= min_confidence <= 1:
        raise SettingsError(f"--min-confidence must be from 0 to 1, not {min_confidence:g}")
    if channel is not None and channel < 1:
        raise SettingsError(f"channels count from 1, so there is no channel {channel}")
    names = None
    if species is not None:
        wanted = [species] if isinstance(species, str) else species
        names = sorted({known_species(model, name) for name in wanted})
        if not names:
            raise SettingsError("the list of species is empty; give None for all of them")
    return SpeciesDetector(model, min_confidence=min_confidence, species=names, channel=channel)


def known_species(model: SpeciesModel, name: str) -> str:
    """The model's own spelling of a name."""
    if name in model.species:
        return name
    if known := {species_key(own): own for own in model.species}.get(species_key(name)):
        return known
    similar = near_match(name, model.species)
    hint = f"did you mean {similar!r}?" if similar else f"it has {some(model.species)}"
    raise SettingsError(f"the model has no species {name!r}; {hint}")


def array_detections(
    detector: SpeciesDetector, reader: ArrayReader, threads: int
) -> "pd.DataFrame":
    found = detector.find(reader, threads)
    for warning in found.warnings:
        logger.warning("%s", warning)
    table = detection_table(detection_rows("", found.spans, None))
    table.attrs["problems"] = ()
    return table


def survey_detections(survey: Survey) -> "pd.DataFrame":
    """An empty table must mean "no birds", never "nothing could be read"."""
    problems = tuple(f"{outcome.file}: {outcome.cause}" for outcome in survey.failed)
    if len(problems) == len(survey.outcomes):
        raise AudioError(some(problems))
    survey.table.attrs["problems"] = problems
    return survey.table
