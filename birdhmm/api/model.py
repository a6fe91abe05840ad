"""One face for both kinds of model. Each method imports only what it needs."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal

from birdhmm.api.sources import Source, is_array, path_list, thread_count
from birdhmm.band import Band
from birdhmm.errors import ModelError, SettingsError
from birdhmm.files import PathLike
from birdhmm.model.archive import read_archive, write_archive
from birdhmm.model.species_model import SpeciesModel

if TYPE_CHECKING:
    import pandas as pd

    from birdhmm.model.settings import Settings
    from birdhmm.model.syllables import SyllableModel, SyllableSettings

DEFAULT_PATH = "birdhmm.model"


class Model:
    """A trained model, from `birdhmm.train` or `birdhmm.load`. Print it for a description.

    A `source` is a recording, a folder searched to any depth, several of those, or an array of
    samples with its `rate` in Hz. A recording that cannot be used is logged as a warning and
    listed in the returned table's `attrs["problems"]`; if none can be used, AudioError is raised.
    """

    def __init__(
        self, trained: "SpeciesModel | SyllableModel", *, problems: Iterable[str] = ()
    ) -> None:
        self._trained = trained
        self.problems = tuple(problems)  # What its training could not use. Not saved.

    @property
    def kind(self) -> Literal["species", "syllables"]:
        return "species" if isinstance(self._trained, SpeciesModel) else "syllables"

    @property
    def species(self) -> tuple[str, ...]:
        """The names that it can report: species, or syllable types."""
        trained = self._trained
        return tuple(trained.species if isinstance(trained, SpeciesModel) else trained.labels)

    @property
    def settings(self) -> "Settings | SyllableSettings":
        return self._trained.settings

    @property
    def bands(self) -> dict[str, tuple[Band, ...]]:
        """Each species' bands, one per signal type, in the form that `train` takes."""
        if isinstance(self._trained, SpeciesModel):
            return dict(self._trained.bands)
        from birdhmm.model.syllables_band import ENTRY

        return {ENTRY: (self._trained.band,)}

    def save(self, path: PathLike = DEFAULT_PATH) -> None:
        """Write one file, whole or not at all. It replaces nothing but another model."""
        write_archive(path, *self._trained.to_contents())

    def recognize(
        self,
        source: Source,
        *,
        rate: float | None = None,
        top: int = 3,
        plot: PathLike | None = None,
        jobs: int | None = None,
    ) -> "pd.DataFrame":
        """The `top` candidates per recording: file, rank, species, confidence, accepted, score.

        Rank 1 is there even when it is not accepted, which means "unknown".
        """
        from birdhmm.api.recognition import Recognitions

        model = self.as_species()
        return Recognitions(model, source, rate=rate, top=top, plot=plot, jobs=jobs).table()

    def detect(
        self,
        source: Source,
        *,
        rate: float | None = None,
        min_confidence: float | None = None,
        species: str | Iterable[str] | None = None,
        channel: int | None = None,
        output: PathLike | None = None,
        format: str | Iterable[str] = "csv",
        jobs: int | None = None,
        scheduler: str | None = None,
    ) -> "pd.DataFrame":
        """A row per vocalization: file, start_s, end_s, low_hz, high_hz, species, confidence,
        timestamp.

        With an `output` folder, results are also saved there in each `format` (csv, raven,
        audacity, birdnet, kaleidoscope), and a later call skips the recordings that are done.
        """
        from birdhmm.api import detection
        from birdhmm.audio import ArrayReader
        from birdhmm.survey import run_survey

        model = self.as_species()
        detector = detection.make_detector(
            model, min_confidence=min_confidence, species=species, channel=channel
        )
        if output is None and format != "csv":
            raise SettingsError("format is for saved results; name their folder with output")
        if is_array(source, rate) and rate is not None:
            if output is not None or scheduler is not None:
                raise SettingsError("output and scheduler are for files; save the array as one")
            reader = ArrayReader(source, rate, model.settings.analysis.rate, channel)
            return detection.array_detections(detector, reader, thread_count(jobs))
        paths = path_list(source)
        return detection.survey_detections(
            run_survey(
                paths,
                detector,
                output=output,
                formats=format,
                jobs=thread_count(jobs),
                scheduler=scheduler,
            )
        )

    def annotate(
        self,
        source: Source,
        *,
        rate: float | None = None,
        output: PathLike | None = None,
        format: str = "csv",
        plot: PathLike | None = None,
        jobs: int | None = None,
    ) -> "pd.DataFrame":
        """A row per syllable: file, start_s, end_s, label.

        With an `output` folder, label files are also saved there in `format` (csv, audacity,
        raven, textgrid).
        """
        from birdhmm.api.annotation import annotate

        model = self.as_syllables()
        return annotate(
            model, source, rate=rate, output=output, format=format, plot=plot, jobs=jobs
        )

    def to_hmmlearn(self, species: str, signal: str = "") -> Any:
        """One species' GMM-HMM as a `hmmlearn.hmm.GMMHMM`."""
        from birdhmm.api.detection import known_species

        model = self.as_species()
        return model.hmm(known_species(model, species), signal).to_hmmlearn()

    def as_species(self) -> SpeciesModel:
        if not isinstance(self._trained, SpeciesModel):
            raise ModelError("this model knows song syllables, not species; use it with `annotate`")
        return self._trained

    def as_syllables(self) -> "SyllableModel":
        if isinstance(self._trained, SpeciesModel):
            raise ModelError(
                "this model knows species, not syllables; use it with `recognize` or `detect`, "
                "or train one with --preset syllables"
            )
        return self._trained

    def __str__(self) -> str:
        from birdhmm.api.description import describe

        return describe(self._trained)

    def __repr__(self) -> str:
        return f"<birdhmm.Model of {len(self.species)} {self.kind}>"


def load(path: PathLike = DEFAULT_PATH) -> Model:
    """Open a model file. Doing so runs no code from it."""
    header, arrays = read_archive(path)
    try:
        if header.get("kind") == "species":
            return Model(SpeciesModel.from_contents(header, arrays))
        if header.get("kind") == "syllables":
            from birdhmm.model.syllables import SyllableModel

            return Model(SyllableModel.from_contents(header, arrays))
    except ModelError as error:
        raise ModelError(f"{path}: {error}") from error
    raise ModelError(f"{path} holds a kind of model that this birdhmm does not know; upgrade")
