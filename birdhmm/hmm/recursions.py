"""Forward, backward and Viterbi, over many sequences at once.

They see frames only as log emissions (T, S), and sequences as flags (T,) on their first frames.
A state that falls far behind is not lost: in a left-to-right model, nothing could bring it back.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from birdhmm.arrays import Flags, Floats, Integers
from birdhmm.compiled import compiled
from birdhmm.hmm.probabilities import log_probabilities

Lengths = Sequence[int] | Integers

_NEAR_UNDERFLOW = 1e-80
_LOG_UNDERFLOW = -500.0
_NEGLIGIBLE = 1e-12


def first_frames(lengths: Lengths, count: int) -> Flags:
    """Which of `count` frames begin a sequence."""
    sizes = np.asarray(lengths, np.int64)
    if sizes.sum() != count or (sizes < 0).any():
        raise ValueError(f"sequence lengths must add up to the {count} frames")
    firsts = np.zeros(count + 1, np.bool_)
    firsts[np.cumsum(sizes) - sizes] = True
    return firsts[:count]


class Forward(NamedTuple):
    scores: Floats  # (T,): log p(frame | earlier frames)
    states: Floats  # (T, S): p(state | frames so far)
    # p(state, frame | earlier frames) is factors * exp(logs), which cannot underflow.
    factors: Floats
    logs: Floats


def forward(log_emissions: Floats, firsts: Flags, start: Floats, transitions: Floats) -> Forward:
    found = Forward(np.empty(len(firsts)), *np.empty((3, *log_emissions.shape)))
    _forward(np.ascontiguousarray(log_emissions.T), firsts, start, transitions, *found)
    return found


def forward_backward(
    log_emissions: Floats, firsts: Flags, start: Floats, transitions: Floats, weights: Floats
) -> tuple[Floats, Floats]:
    """Expected occupancy (T, S) and transition counts (S, S), under weights per frame (T,)."""
    found = forward(log_emissions, firsts, start, transitions)
    joint = np.log(found.factors) + found.logs
    filtered = joint - found.scores[:, None]
    predicted = np.subtract(joint, log_emissions, order="C")
    occupancy, counts = found.states * weights[:, None], np.zeros(transitions.shape)
    _backward(filtered, predicted, firsts, log_probabilities(transitions), occupancy, counts)
    return occupancy, counts


def viterbi(log_emissions: Floats, firsts: Flags, start: Floats, transitions: Floats) -> Integers:
    """The likeliest state of each frame (T,). Transitions of probability 0 cost no time."""
    targets, sources = np.nonzero(transitions.T)
    path = np.empty(len(log_emissions), np.int64)
    _viterbi(
        np.require(log_emissions, np.float32, ["C", "W"]),
        firsts,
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
    log_emissions: Floats,
    firsts: Flags,
    start: Floats,
    transitions: Floats,
    scores: Floats,
    states: Floats,
    factors: Floats,
    logs: Floats,
) -> None:
    """`log_emissions` is (S, T). Logarithms are slow, so only a tiny factor moves into `logs`."""
    for t in range(len(scores)):
        peak = -np.inf
        for j in range(len(start)):
            factor, log = start[j], np.float64(log_emissions[j, t])
            if not firsts[t]:
                factor = 0.0
                for i in range(len(start)):
                    factor += states[t - 1, i] * transitions[i, j]
            if factor < _NEAR_UNDERFLOW:
                arriving = np.log(factor) if firsts[t] else -np.inf
                for i in range(0 if firsts[t] else len(start)):
                    if transitions[i, j] > 0:
                        arc = np.log(factors[t - 1, i] * transitions[i, j]) + logs[t - 1, i]
                        arriving = np.logaddexp(arriving, arc - scores[t - 1])
                factor, log = 1.0, log + arriving
            factors[t, j], logs[t, j], peak = factor, log, max(peak, log)
        total = 0.0
        for j in range(len(start)):
            behind = logs[t, j] - peak
            states[t, j] = factors[t, j] * np.exp(behind) if behind > _LOG_UNDERFLOW else 0.0
            total += states[t, j]
        scores[t] = peak + np.log(total)
        for j in range(len(start)):
            states[t, j] /= total


@compiled
def _backward(
    filtered: Floats,
    predicted: Floats,
    firsts: Flags,
    log_transitions: Floats,
    occupancy: Floats,
    counts: Floats,
) -> None:
    """Hand each state's occupancy back to the states that led to it, from each last frame."""
    count, states = filtered.shape
    for t in range(count - 2, -1, -1):
        if firsts[t + 1]:
            continue
        occupancy[t] = 0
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
