"""Train a species model on material that has been read."""

import logging
from collections.abc import Mapping, Sequence

from birdhmm.band import Band
from birdhmm.errors import DataError
from birdhmm.model.bands import check_bands
from birdhmm.model.calibration import calibrate
from birdhmm.model.fitting import fit_scorer
from birdhmm.model.material import Material
from birdhmm.model.pieces import NOISE
from birdhmm.model.settings import Settings
from birdhmm.model.species_model import SpeciesModel
from birdhmm.parallel import single_threaded_blas

logger = logging.getLogger(__name__)


def train_species(
    material: Material, settings: Settings, *, bands: Mapping[str, Sequence[Band]], threads: int
) -> SpeciesModel:
    """Species that `bands` does not list get an estimated band."""
    check_bands(bands, settings)
    species = material.amounts.keys() - {NOISE}
    if not species:
        raise DataError("the data holds only noise; add recordings of at least one species")
    with single_threaded_blas():
        scorer = fit_scorer(material.pieces, settings, bands, threads)
        if unheard := sorted(species - set(scorer.species)):
            raise DataError(
                f"nothing stands out from the background in the band of {', '.join(unheard)}; "
                "check the band, add clearer recordings, or use --preset sounds for steady sounds"
            )
        if len(scorer.classes) == 1:
            raise DataError("with this preset one class is not enough; add a folder named noise")
        confidence = calibrate(material.pieces, settings, bands, threads)
    if settings.calibration_folds and not confidence.calibrated:
        logger.warning(
            "too few separate recordings to calibrate the confidence, so it is a cautious guess; "
            "give at least three of each species, and six in all"
        )
    return SpeciesModel(scorer, confidence, material.amounts)
