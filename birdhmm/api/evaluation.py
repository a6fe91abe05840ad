"""Measuring how well training on some data works on recordings that it has not heard."""

from dataclasses import replace
from typing import TYPE_CHECKING, Literal, Unpack, overload

from birdhmm.api.given_bands import BandsOption, unseen_bands
from birdhmm.api.plan import (
    SYLLABLES,
    Changes,
    SpeciesPreset,
    reported,
    species_plan,
    syllable_plan,
    usable_material,
)
from birdhmm.api.sources import Paths
from birdhmm.errors import SettingsError
from birdhmm.evaluation.cross_validation import cross_validate
from birdhmm.evaluation.metrics import Evaluation
from birdhmm.files import PathLike
from birdhmm.report.evaluation import write_evaluation
from birdhmm.report.pages import check_page_target

if TYPE_CHECKING:
    from birdhmm.evaluation.song import SongEvaluation


@overload
def evaluate(
    data: Paths = ...,
    *,
    preset: SpeciesPreset = ...,
    bands: BandsOption = ...,
    label_column: str | None = ...,
    jobs: int | None = ...,
    report: PathLike | None = ...,
    **settings: Unpack[Changes],
) -> Evaluation: ...


@overload
def evaluate(
    data: Paths = ...,
    *,
    preset: Literal["syllables"],
    bands: BandsOption = ...,
    label_column: str | None = ...,
    jobs: int | None = ...,
    **settings: Unpack[Changes],
) -> "SongEvaluation": ...


def evaluate(
    data: Paths = "data",
    *,
    preset: str = "birds",
    bands: BandsOption = None,
    label_column: str | None = None,
    jobs: int | None = None,
    report: PathLike | None = None,
    **settings: Unpack[Changes],
) -> "Evaluation | SongEvaluation":
    """Cross-validate by the manifest's folds, else by group, else by recording.

    The arguments are those of `train`; `report` names an HTML page to write. Bands that
    `birdhmm bands` measured into the default file are measured afresh inside each fold.
    """
    if preset == SYLLABLES:
        from birdhmm.evaluation.song import evaluate_song

        if report is not None:
            raise SettingsError("--report is for species; see syllables with `annotate --plot`")
        song = syllable_plan(data, settings, bands=bands, label_column=label_column, jobs=jobs)
        unseen = unseen_bands(song.bands, bands)
        errors = evaluate_song(song.recordings, song.settings, bands=unseen, threads=song.threads)
        return replace(errors, problems=song.problems + reported(errors.problems))
    if report is not None:
        check_page_target(report)
    plan = species_plan(data, preset, settings, bands=bands, label_column=label_column, jobs=jobs)
    unseen = unseen_bands(plan.bands, bands)
    material = usable_material(plan)
    result = cross_validate(material, plan.settings, bands=unseen, threads=plan.threads)
    result = replace(result, problems=(*plan.problems, *material.problems, *result.problems))
    if report is not None:
        write_evaluation(report, result, plan.settings)
    return result
