"""What the voices make of a sound, summed over cells of 0.2 s.

Training, recognition and detection all start from these cells, and only add them up differently.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from birdhmm.arrays import Floats, Integers
from birdhmm.compiled import compiled
from birdhmm.frontend.chunks import Chunk, chunks
from birdhmm.frontend.quantiles import WINDOW
from birdhmm.frontend.views import BATCH, CELL, prepare, runs, timeline, views
from birdhmm.model.settings import Settings
from birdhmm.model.voice import Voice
from birdhmm.parallel import ordered_map

# A record for each cell, with these fields:
#   tallies (V, G + 2)  the weight that each Gaussian won; then WEIGHT and LIKELIHOOD
#   edges (V, 2)        the first frame that the view chose in the cell, and one past the last
#   spectrum (B,)       the foreground's energy
Cells = NDArray[Any]
WEIGHT, LIKELIHOOD = -2, -1  # Of all chosen frames, and their weighted log likelihoods.

_OUTSIDERS = 2.0  # The likelihood ratio of "none of these", against which the voices compete.
_LARGEST_LOG_RATIO = 40.0
_MOST_THREADS = 6  # For one recording. More would hold memory while they wait for its decoder.


def weigh(
    sounds: Sequence[Floats],
    voices: Sequence[Voice],
    settings: Settings,
    frames: slice = slice(None),
) -> list[Cells]:
    """The cells of each prepared sound. Of a single sound, only some `frames` may be wanted."""
    starts = timeline(sounds)
    shape = no_tallies(voices, settings).shape
    tallies = np.zeros((starts[-1] // CELL, *shape), np.float32)
    edges = np.zeros((len(tallies), len(voices), 2), np.float32)
    claims, heard = np.full(starts[-1], _OUTSIDERS), []
    first, last, _ = frames.indices(starts[-1] - starts[0])
    for index, view in enumerate(views(sounds, [voice.band for voice in voices], settings)):
        wanted = slice(*np.searchsorted(view.at, (starts[0] + first, starts[0] + last)))
        at, weights = view.at[wanted], view.weights[wanted]
        if len(at):
            scores, shares = voices[index].explain(
                view.features(at), runs(at), settings.emission_scale
            )
            ratios = np.exp(np.clip(scores, -_LARGEST_LOG_RATIO, _LARGEST_LOG_RATIO))
            claims[at] += ratios
            heard.append((index, at, weights, scores, shares, ratios))
    # A frame that another view explains better counts for less: most sounds have one source.
    for index, at, weights, scores, shares, ratios in heard:
        won = (weights * ratios / claims[at]).astype(np.float32)
        _tally(index, at, weights, scores, shares, won, tallies, edges)
    spectrum = view.power.reshape(len(tallies), CELL, -1).sum(axis=1)
    fields = {"tallies": tallies, "edges": edges, "spectrum": spectrum}
    cells = np.empty(len(tallies), [(name, "f4", part.shape[1:]) for name, part in fields.items()])
    for name, part in fields.items():
        cells[name] = part
    return [
        cells[start // CELL :][: -(-len(sound) // CELL)]
        for start, sound in zip(starts, sounds, strict=False)
    ]


def no_tallies(voices: Sequence[Voice], settings: Settings) -> Floats:
    return np.zeros((len(voices), settings.states * settings.mixtures + 2), np.float32)


def weigh_stream(
    blocks: Iterable[Floats], voices: Sequence[Voice], settings: Settings, threads: int
) -> Iterator[Cells]:
    """All of a recording's cells, a minute at a time, whatever its length."""
    hop = settings.analysis.hop

    def own_cells(chunk: Chunk) -> Cells:
        sound = prepare(chunk.samples, settings)
        return weigh([sound], voices, settings, chunk.own_rows(hop))[0][chunk.own_rows(hop * CELL)]

    minutes = chunks(blocks, size=BATCH * hop, halo=WINDOW * hop)
    return ordered_map(own_cells, minutes, min(threads, _MOST_THREADS))


@compiled
def _tally(
    view: int,
    at: Integers,
    weights: Floats,
    scores: Floats,
    shares: Floats,
    won: Floats,
    tallies: Floats,
    edges: Floats,
) -> None:
    for i in range(len(at)):
        cell, offset = divmod(at[i], CELL)
        tally, edge = tallies[cell, view], edges[cell, view]
        if won[i] > 1e-12:
            for gaussian in range(len(shares)):
                tally[gaussian] += won[i] * shares[gaussian, i]
        tally[WEIGHT] += weights[i]
        tally[LIKELIHOOD] += weights[i] * scores[i]
        if edge[1] == 0:
            edge[0] = offset
        edge[1] = offset + 1
