from functools import cache
from math import isnan

import numpy as np
import pytest

from birdhmm.evaluation.song_errors import SongErrors, song_errors
from birdhmm.span import Span

TRUE = [Span(0.1, 0.2, "a"), Span(0.3, 0.4, "b"), Span(0.5, 0.6, "c")]


def test_a_perfect_answer_in_any_order_has_no_errors():
    errors = song_errors(TRUE, TRUE[::-1], 1)
    assert errors.frame_error == errors.syllable_error == errors.boundary_error_s == 0


def test_a_late_onset_a_wrong_label_and_a_miss():
    errors = song_errors(TRUE, [Span(0.12, 0.2, "a"), Span(0.3, 0.4, "x")], 1)
    assert errors.frame_error == pytest.approx(0.02 + 0.1 + 0.1)
    assert errors.syllable_error == pytest.approx(2 / 3)
    assert errors.boundary_error_s == pytest.approx(0.02 / 4)


def test_recordings_add_up_by_their_size():
    total = sum([song_errors(TRUE, TRUE, 1), song_errors([], TRUE[:1], 3)], SongErrors())
    assert total.frame_error == pytest.approx(0.1 / 4)
    assert total.syllable_error == pytest.approx(1 / 3)


def test_rates_of_nothing_are_not_numbers():
    errors = song_errors([], [], 0)
    assert all(map(isnan, [errors.frame_error, errors.syllable_error, errors.boundary_error_s]))


@cache
def levenshtein(a, b):
    if not (a and b):
        return len(a + b)
    swapped = levenshtein(a[1:], b[1:]) + (a[0] != b[0])
    return min(swapped, levenshtein(a[1:], b) + 1, levenshtein(a, b[1:]) + 1)


def test_edits_are_the_levenshtein_distance():
    rng = np.random.default_rng(0)
    for _ in range(200):
        texts = ["".join(rng.choice(list("abc"), rng.integers(9))) for _ in range(2)]
        true, found = ([Span(i, i + 0.5, x) for i, x in enumerate(text)] for text in texts)
        assert song_errors(true, found, 9).edits == levenshtein(*texts)
