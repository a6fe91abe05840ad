"""Forward, backward and Viterbi, over many sequences at once.

They see frames only as log emissions (T, S). State scores are kept as logs, so a state that falls
far behind is not lost: in a left-to-right model, nothing could bring it back.
"""

from collections.abc import Sequence

import numpy as np

from birdhmm.arrays import Flags, Floats, Integers
from birdhmm.compiled import compiled
from birdhmm.hmm.probabilities import log_probabilities

Lengths = Sequence[int] | Integers

_NEAR_UNDERFLOW = 1e-200
_LOG_UNDERFLOW = -600.0
_NEGLIGIBLE = 1e-12


def first_frames(lengths: Lengths, count: int) -> Flags:
    """Which of `count` frames begin a sequence."""
    sizes = np.asarray(lengths, np.int64)
    if sizes.sum() != count or (sizes < 0).any():
        raise ValueError(f"sequence lengths must add up to the {count} frames")
    firsts = np.zeros(count + 1, np.bool_)
    firsts[np.cumsum(sizes) - sizes] = True
    return firsts[:count]


def forward(
    log_emissions: Floats, lengths: Lengths, start: Floats, transitions: Floats
) -> tuple[Floats, Floats]:
    """log p(frame | earlier frames) (T,), and log p(state | frames so far) (T, S)."""
    filtered = np.array(log_emissions, np.float64, order="C")
    scores = np.empty(len(filtered))
    arriving = np.array(transitions.T, np.float64, order="C")
    firsts = first_frames(lengths, len(filtered))
    _forward(
        filtered, firsts, log_probabilities(start), arriving, log_probabilities(arriving), scores
    )
    return scores, filtered


def forward_backward(
    log_emissions: Floats, lengths: Lengths, start: Floats, transitions: Floats, weights: Floats
) -> tuple[Floats, Floats]:
    """Expected occupancy (T, S) and transition counts (S, S), under weights per frame (T,)."""
    scores, filtered = forward(log_emissions, lengths, start, transitions)
    predicted = filtered - log_emissions + scores[:, None]
    occupancy, counts = np.zeros(filtered.shape), np.zeros(transitions.shape)
    lasts = np.roll(first_frames(lengths, len(filtered)), -1)
    occupancy[lasts] = np.exp(filtered[lasts]) * weights[lasts, None]
    predicted = np.ascontiguousarray(predicted)
    _backward(filtered, predicted, lasts, log_probabilities(transitions), occupancy, counts)
    occupancy[occupancy < _NEGLIGIBLE] = 0
    return occupancy, counts


def viterbi(
    log_emissions: Floats, lengths: Lengths, start: Floats, transitions: Floats
) -> Integers:
    """The likeliest state of each frame (T,). Transitions of probability 0 cost no time."""
    targets, sources = np.nonzero(transitions.T)
    path = np.empty(len(log_emissions), np.int64)
    _viterbi(
        np.require(log_emissions, np.float32, ["C", "W"]),
        first_frames(lengths, len(path)),
        log_probabilities(start),
        np.searchsorted(targets, np.arange(len(start) + 1)).astype(np.uint32),
        sources.astype(np.uint32),
        log_probabilities(transitions[sources, targets]),
        np.empty(log_emissions.shape, np.uint32),
        path,
    )
    return path


@compiled
def _forward(
    logs: Floats,
    firsts: Flags,
    log_start: Floats,
    arriving: Floats,
    log_arriving: Floats,
    scores: Floats,
) -> None:
    """Turn `logs` from log emissions into log p(state | frames so far), and fill `scores`."""
    count, states = logs.shape
    previous = np.empty(states)
    for t in range(count):
        peak = -np.inf
        for j in range(states):
            if firsts[t]:
                predicted = log_start[j]
            else:
                total = 0.0
                for i in range(states):
                    total += previous[i] * arriving[j, i]
                if total > _NEAR_UNDERFLOW:
                    predicted = np.log(total)
                else:
                    predicted = -np.inf
                    for i in range(states):
                        if arriving[j, i] > 0:
                            predicted = np.logaddexp(predicted, logs[t - 1, i] + log_arriving[j, i])
            logs[t, j] += predicted
            peak = max(peak, logs[t, j])
        total = 0.0
        for j in range(states):
            behind = logs[t, j] - peak
            previous[j] = np.exp(behind) if behind > _LOG_UNDERFLOW else 0.0
            total += previous[j]
        scores[t] = peak + np.log(total)
        for j in range(states):
            logs[t, j] -= scores[t]
            previous[j] /= total


@compiled
def _backward(
    filtered: Floats,
    predicted: Floats,
    lasts: Flags,
    log_transitions: Floats,
    occupancy: Floats,
    counts: Floats,
) -> None:
    """Hand each state's occupancy back to the states that led to it, from each last frame."""
    count, states = filtered.shape
    for t in range(count - 2, -1, -1):
        if lasts[t]:
            continue
        for j in range(states):
            if occupancy[t + 1, j] < _NEGLIGIBLE:
                continue
            for i in range(states):
                log_share = filtered[t, i] + log_transitions[i, j] - predicted[t + 1, j]
                if log_share > -30:
                    # A share above 1 can only be rounding, among enormous log emissions.
                    flow = occupancy[t + 1, j] * np.exp(min(log_share, 0.0))
                    occupancy[t, i] += flow
                    counts[i, j] += flow


@compiled
def _viterbi(
    log_emissions: Floats,
    firsts: Flags,
    log_start: Floats,
    first_arc: Integers,
    sources: Integers,
    log_arcs: Floats,
    came_from: Integers,
    path: Integers,
) -> None:
    """Fill `path`. Arcs first_arc[j] to first_arc[j + 1] lead into state j from their `sources`."""
    count, states = log_emissions.shape
    scores, previous = np.empty(states), np.empty(states)
    for t in range(count):
        scores, previous = previous, scores
        for j in range(states):
            best, source = -np.inf, sources[0]
            if firsts[t]:
                best = log_start[j]
            else:
                for arc in range(first_arc[j], first_arc[j + 1]):
                    score = previous[sources[arc]] + log_arcs[arc]
                    if score > best:
                        best, source = score, sources[arc]
            scores[j] = best + log_emissions[t, j]
            came_from[t, j] = source
        if t == count - 1 or firsts[t + 1]:
            path[t] = 0
            for j in range(states):
                if scores[j] > scores[path[t]]:
                    path[t] = j
    for t in range(count - 1, 0, -1):
        if not firsts[t]:
            path[t - 1] = came_from[t, path[t]]
