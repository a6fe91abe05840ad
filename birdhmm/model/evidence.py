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
from birdhmm.frontend.timeline import CELL
from birdhmm.frontend.views import BATCH, prepare, views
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
    heard = []
    for index, view in enumerate(views(sounds, [v.band for v in voices], settings, frames)):
        if len(view.at):
            scores, shares = voices[index].explain(
                view.features, view.firsts, settings.emission_scale
            )
            heard.append((index, view.at, view.weights, scores, shares))
    timeline = view.sound.timeline
    claims = np.full(timeline.frames, _OUTSIDERS)
    ratios = [_claim(at, scores, claims) for _, at, _, scores, _ in heard]
    tallies = np.zeros((timeline.frames // CELL, *no_tallies(voices, settings).shape), np.float32)
    edges = np.zeros((len(tallies), len(voices), 2), np.float32)
    for evidence, own_ratios in zip(heard, ratios, strict=True):
        _tally(*evidence, own_ratios, claims, CELL, tallies, edges)
    spectrum = np.ones(CELL, np.float32) @ view.sound.power.reshape(len(tallies), CELL, -1)
    fields: dict[str, Floats] = {"tallies": tallies, "edges": edges, "spectrum": spectrum}
    cells = np.empty(len(tallies), [(name, "f4", part.shape[1:]) for name, part in fields.items()])
    for name, part in fields.items():
        cells[name] = part
    return [
        cells[start // CELL : -(-stop // CELL)]
        for start, stop in zip(timeline.starts, timeline.stops, strict=True)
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
def _claim(at: Integers, scores: Floats, claims: Floats) -> Floats:
    """A view's likelihood ratios, which are also added to each frame's `claims`."""
    ratios = np.empty(len(at), np.float64)
    for i in range(len(at)):
        ratios[i] = np.exp(min(max(scores[i], -_LARGEST_LOG_RATIO), _LARGEST_LOG_RATIO))
        claims[at[i]] += ratios[i]
    return ratios


@compiled
def _tally(
    view: int,
    at: Integers,
    weights: Floats,
    scores: Floats,
    shares: Floats,
    ratios: Floats,
    claims: Floats,
    cell_frames: int,
    tallies: Floats,
    edges: Floats,
) -> None:
    for i in range(len(at)):
        cell, offset = divmod(np.uint32(at[i]), np.uint32(cell_frames))
        tally, edge, share = tallies[cell, view], edges[cell, view], shares[i]
        # A frame that another view explains better counts for less: most sounds have one source.
        won = np.float32(weights[i] * ratios[i] / claims[at[i]])
        if won > 1e-12:
            for gaussian in range(len(share)):
                tally[gaussian] += won * share[gaussian]
        tally[WEIGHT] += weights[i]
        tally[LIKELIHOOD] += weights[i] * scores[i]
        if edge[1] == 0:
            edge[0] = offset
        edge[1] = offset + 1
