"""What training, evaluation and band estimation start from. All quick checks come first."""

import logging
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Generic, Literal, TypedDict, TypeVar

from birdhmm.api.given_bands import BandsOption, given_bands
from birdhmm.api.sources import Paths, path_list, thread_count
from birdhmm.band import Band
from birdhmm.corpus import Recording, match_bands, read_corpus
from birdhmm.errors import SettingsError
from birdhmm.model.bands import check_bands
from birdhmm.model.material import Material, read_material
from birdhmm.model.settings import PRESETS, Settings, preset_settings
from birdhmm.names import is_noise

if TYPE_CHECKING:
    from birdhmm.model.syllables import SyllableSettings

SYLLABLES = "syllables"
SpeciesPreset = Literal["birds", "paper", "sounds", "words"]
AnySettings = TypeVar("AnySettings", Settings, "SyllableSettings")

logger = logging.getLogger(__name__)


class Changes(TypedDict, total=False):
    """The usual changes to a preset. None leaves a setting as it is."""

    order: int | None
    states: int | None
    mixtures: int | None
    topology: str | None
    seed: int | None


@dataclass(frozen=True)
class Plan(Generic[AnySettings]):
    recordings: tuple[Recording, ...]
    problems: tuple[str, ...]
    settings: AnySettings
    bands: dict[str, tuple[Band, ...]]
    threads: int


def species_plan(
    data: Paths,
    preset: str,
    changes: Mapping[str, object],
    *,
    bands: BandsOption,
    label_column: str | None,
    jobs: int | None,
) -> Plan[Settings]:
    if preset not in PRESETS:
        raise SettingsError(f"no preset {preset!r}; choose {', '.join(PRESETS)} or {SYLLABLES}")
    settings, threads = preset_settings(preset, **_stated(changes)), thread_count(jobs)
    listed = given_bands(bands)
    corpus = read_corpus(path_list(data), label_column=label_column)
    matched = match_bands(listed, _species(corpus.recordings))
    if bands is not None and listed and not matched:
        logger.warning("the given bands name none of these species, so all are estimated")
    check_bands(matched, settings)
    return Plan(corpus.recordings, reported(corpus.problems), settings, matched, threads)


def syllable_plan(
    data: Paths,
    changes: Mapping[str, object],
    *,
    bands: BandsOption,
    label_column: str | None,
    jobs: int | None,
) -> "Plan[SyllableSettings]":
    from birdhmm.model.syllables import syllable_settings

    settings, threads = syllable_settings(**_stated(changes)), thread_count(jobs)
    listed = given_bands(bands)
    corpus = read_corpus(path_list(data), label_column=label_column, literal_labels=True)
    return Plan(corpus.recordings, reported(corpus.problems), settings, listed, threads)


def usable_material(plan: Plan[Settings]) -> Material:
    material = read_material(plan.recordings, plan.settings, threads=plan.threads)
    reported(material.problems)
    return material


def reported(problems: Iterable[str]) -> tuple[str, ...]:
    problems = tuple(problems)
    for problem in problems:
        logger.warning("%s", problem)
    return problems


def _stated(changes: Mapping[str, object]) -> dict[str, object]:
    return {name: value for name, value in changes.items() if value is not None}


def _species(recordings: Iterable[Recording]) -> list[str]:
    labels = set()
    for recording in recordings:
        labels |= {recording.label} if recording.label else {s.label for s in recording.spans}
    return sorted(label for label in labels if not is_noise(label))
