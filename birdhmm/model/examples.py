"""Labelled stretches of training audio, as the voices hear them."""

from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass

from birdhmm.arrays import Floats
from birdhmm.model.evidence import WEIGHT, Cells, weigh
from birdhmm.model.pieces import Mark, Piece, batches
from birdhmm.model.scorer import Scorer
from birdhmm.parallel import ordered_map
from birdhmm.progress import track


@dataclass
class Example:
    """A marked span, or all of a recording that has one label."""

    tallies: Floats  # (V, G + 2)
    mark: Mark  # Its first.
    labels: list[str]  # Its own, and those of marks that cover most of it.


def weigh_pieces(pieces: Sequence[Piece], scorer: Scorer, threads: int) -> Generator[Cells]:
    def weigh_batch(batch: list[Piece]) -> list[Cells]:
        return weigh([piece.sound for piece in batch], scorer.voices, scorer.settings)

    work = list(batches(pieces))
    for cells in track(ordered_map(weigh_batch, work, threads), "Listening", len(work)):
        yield from cells


def examples_of(pieces: Sequence[Piece], weighed: Iterable[Cells]) -> list[Example]:
    """Those in which any view heard anything."""
    examples: dict[tuple[int, str], Example] = {}
    for piece, cells in zip(pieces, weighed, strict=True):
        for mark in piece.marks:
            tallies = cells["tallies"][mark.cells].sum(axis=0)
            key = piece.example(mark), mark.label
            if key in examples:
                examples[key].tallies += tallies
            elif tallies[:, WEIGHT].any():
                labels = [other.label for other in piece.marks if other.covers_most_of(mark)]
                examples[key] = Example(tallies, mark, labels)
    return list(examples.values())
