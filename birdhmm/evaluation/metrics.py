"""The figures of a cross-validation, all computed from its table of predictions."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from birdhmm.evaluation.intervals import share_interval, wilson_interval
from birdhmm.names import is_noise
from birdhmm.text_table import aligned, counted, percent

_CONFUSIONS_SHOWN = 5
_CONFIDENCE_BINS = 5


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """`predictions` has a row per tested clip: file, start_s, end_s, channel, group, fold, label,
    then the best match (species, confidence, accepted), right, and the label's own rank.

    Accuracy counts the best match whether or not it was accepted. Clips of noise count only in
    `noise_accepted` and in `accepted_right`.
    """

    predictions: pd.DataFrame
    split_by: str
    problems: tuple[str, ...] = ()  # Inputs that could not be used.

    @cached_property
    def clips(self) -> pd.DataFrame:
        """The predictions for clips of a species."""
        return self.predictions[~self.predictions["label"].map(is_noise).astype(bool)]

    @cached_property
    def noise(self) -> pd.DataFrame:
        """The predictions for clips of noise, and for unmarked time."""
        return self.predictions.drop(self.clips.index)

    @property
    def accuracy(self) -> float:
        return float(self.clips["right"].mean())

    @cached_property
    def interval(self) -> tuple[float, float]:
        """The 95% interval of the accuracy."""
        return share_interval(self.clips["right"], self.clips["group"])

    @property
    def top3(self) -> float:
        return float(self.clips["rank"].le(3).fillna(False).mean())

    @property
    def accepted(self) -> float:
        return float(self.clips["accepted"].mean())

    @property
    def accepted_right(self) -> float:
        """The share of accepted answers that are right; NaN if there are none."""
        return float(self.predictions["right"][self.predictions["accepted"]].mean())

    @property
    def noise_accepted(self) -> float:
        """The share of noise clips that were taken for a species; NaN if there are none."""
        return float(self.noise["accepted"].mean())

    @property
    def species(self) -> pd.DataFrame:
        """Clips, precision and recall by species. Precision is NaN for one that is never named."""
        by_label = self.clips.groupby("label")["right"]
        precision = self.clips.groupby("species")["right"].mean()
        table = pd.DataFrame({"clips": by_label.size(), "recall": by_label.mean()})
        table.insert(1, "precision", precision.reindex(table.index))
        return table.rename_axis("species")

    @property
    def confusion_matrix(self) -> pd.DataFrame:
        """Counts, with a row per label and a column per best match."""
        counts = pd.crosstab(self.clips["label"], self.clips["species"])
        names = sorted({*self.clips["label"], *counts.columns})
        return counts.reindex(index=names, columns=names, fill_value=0)

    @property
    def confusions(self) -> pd.DataFrame:
        """Label, species and number of clips, commonest first."""
        counts = self.clips[~self.clips["right"]].groupby(["label", "species"]).size()
        return counts.sort_values(ascending=False, kind="stable").reset_index(name="clips")

    @property
    def reliability(self) -> pd.DataFrame:
        """For each fifth of the confidence range: clips, their mean confidence, the share that
        is right, and the 95% interval of that share."""
        bins = np.minimum(self.clips["confidence"] * _CONFIDENCE_BINS // 1, _CONFIDENCE_BINS - 1)
        rows = [
            (
                len(part),
                part["confidence"].mean(),
                part["right"].mean(),
                *wilson_interval(part["right"].sum(), len(part)),
            )
            for _, part in self.clips.groupby(bins)
        ]
        return pd.DataFrame(rows, columns=["clips", "confidence", "right", "low", "high"])

    @property
    def mistakes(self) -> pd.DataFrame:
        """Wrong best matches and accepted noise, most confident first."""
        wrong = self.clips[~self.clips["right"]].dropna(subset="species")
        mistakes = pd.concat([wrong, self.noise[self.noise["accepted"]]])
        return mistakes.sort_values("confidence", ascending=False, kind="stable")

    @property
    def design(self) -> str:
        """What was tested, and how."""
        return (
            f"{counted(len(self.clips), 'clip')} of {len(self.species)} species, tested in "
            f"{counted(self.predictions['fold'].nunique(), 'fold')}, split by {self.split_by}"
        )

    @property
    def headlines(self) -> list[tuple[str, str, str]]:
        """The name, value and meaning of each main figure."""
        low, high = (percent(edge, 1) for edge in self.interval)
        noise = f"of {counted(len(self.noise), 'clip')} with no species were taken for one"
        rivals = len(self.confusion_matrix) - 1
        figures = [
            (rivals > 0, "Accuracy", self.accuracy, f"95% interval {low} to {high}"),
            (rivals > 2, "Top 3", self.top3, "the label is among the best three matches"),
            (True, "Accepted", self.accepted, "the other clips are reported as unknown"),
            (True, "Precision", self.accepted_right, "of the accepted answers are right"),
            (len(self.noise) > 0, "False alarms", self.noise_accepted, noise),
        ]
        return [
            (name, percent(value, 1), text) for telling, name, value, text in figures if telling
        ]

    def __repr__(self) -> str:
        parts = [self.design, aligned((), self.headlines, left=(0, 2))]
        if len(self.species) > 1:
            rows = ((n, c, percent(p), percent(r)) for n, c, p, r in self.species.itertuples())
            parts.append(aligned(("Species", "Clips", "Precision", "Recall"), rows))
        if worst := list(self.confusions.head(_CONFUSIONS_SHOWN).itertuples(index=False)):
            parts.append(aligned(("Worst confusions", "Taken for", "Clips"), worst, left=(0, 1)))
        return "\n\n".join(parts)
