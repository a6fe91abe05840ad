"""Training a model of either kind."""

from collections.abc import Callable
from typing import Unpack

from birdhmm.api.description import amounts_table, syllables_table
from birdhmm.api.given_bands import BandsOption
from birdhmm.api.model import Model
from birdhmm.api.plan import (
    SYLLABLES,
    Changes,
    reported,
    species_plan,
    syllable_plan,
    usable_material,
)
from birdhmm.api.sources import Paths
from birdhmm.model.training import train_species


def train(
    data: Paths = "data",
    *,
    preset: str = "birds",
    bands: BandsOption = None,
    label_column: str | None = None,
    jobs: int | None = None,
    show: Callable[[str], object] = lambda table: None,
    **settings: Unpack[Changes],
) -> Model:
    """Train on one source or several: species folders, manifests, or recordings beside labels.

    `preset` is birds, paper, sounds, words or syllables, and `settings` change it: order, states,
    mixtures, topology, seed. `bands` is a bands file, "auto", or {species: (low_hz, high_hz)};
    by default, species_bands.yaml if there is one. Unlisted species get estimated bands.

    `show=print` prints the usable audio per species once it is read. Inputs that cannot be used
    are logged as warnings and listed in the model's `problems`.
    """
    if preset == SYLLABLES:
        from birdhmm.model.syllables import train_syllables

        song = syllable_plan(data, settings, bands=bands, label_column=label_column, jobs=jobs)
        syllables, problems = train_syllables(
            song.recordings, song.settings, bands=song.bands, threads=song.threads
        )
        problems = song.problems + reported(problems)
        show(syllables_table(syllables))
        return Model(syllables, problems=problems)
    plan = species_plan(data, preset, settings, bands=bands, label_column=label_column, jobs=jobs)
    material = usable_material(plan)
    show(amounts_table(material.amounts))
    model = train_species(material, plan.settings, bands=plan.bands, threads=plan.threads)
    return Model(model, problems=(*plan.problems, *material.problems))
