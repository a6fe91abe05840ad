import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn import metrics

from birdhmm.evaluation.intervals import share_interval, wilson_interval
from birdhmm.evaluation.metrics import Evaluation

NAMES = np.array(list("abcde"))


@pytest.fixture(scope="module")
def scored():
    random = np.random.default_rng(0)
    truth = random.integers(5, size=300)
    scores = random.random((300, 5)) + 0.4 * np.eye(5)[truth]
    table = pd.DataFrame({"label": NAMES[truth], "species": NAMES[scores.argmax(axis=1)]})
    table["confidence"] = random.random(300)
    table["accepted"] = table["confidence"] > 0.6
    table["right"] = table["label"] == table["species"]
    table["rank"] = (scores >= scores[np.arange(300), truth, None]).sum(axis=1)
    return table.assign(group=np.arange(300) // 3, fold="1"), scores


def test_figures_agree_with_scikit_learn(scored):
    table, scores = scored
    result, truth, found = Evaluation(table, "group"), table["label"], table["species"]
    precision, recall, _, clips = metrics.precision_recall_fscore_support(truth, found)
    assert result.accuracy == metrics.accuracy_score(truth, found)
    assert result.top3 == metrics.top_k_accuracy_score(truth, scores, k=3)
    assert result.accepted_right == metrics.accuracy_score(
        truth, found, sample_weight=table["accepted"]
    )
    np.testing.assert_allclose(result.species, np.transpose([clips, precision, recall]))
    matrix = metrics.confusion_matrix(truth, found)
    np.testing.assert_array_equal(result.confusion_matrix, matrix)
    assert result.confusions["clips"][0] == (matrix - np.diag(np.diag(matrix))).max()
    assert result.reliability["clips"].tolist() == (
        np.histogram(table["confidence"], 5, (0, 1))[0].tolist()
    )


def test_noise_costs_precision_but_not_accuracy(scored):
    table, _ = scored
    noise = table.head(4).assign(label="Noise", right=False, accepted=[True, False, False, False])
    before = Evaluation(table, "group")
    after = Evaluation(pd.concat([table, noise], ignore_index=True), "group")
    assert (after.accuracy, after.noise_accepted) == (before.accuracy, 0.25)
    assert after.accepted_right < before.accepted_right
    assert len(after.mistakes) == len(before.mistakes) + 1


@pytest.mark.parametrize(("hits", "count"), [(0, 7), (3, 10), (50, 50)])
def test_wilson_interval_agrees_with_scipy(hits, count):
    expected = binomtest(hits, count).proportion_ci(method="wilson")
    assert wilson_interval(hits, count) == pytest.approx(expected, abs=1e-4)


def test_clips_that_fail_together_count_as_one():
    hits, groups = np.repeat([0, 1] * 20, 25), np.repeat(np.arange(40), 25)
    reach = 1.96 * 0.5 / np.sqrt(40)
    assert share_interval(hits, groups) == pytest.approx((0.5 - reach, 0.5 + reach), abs=0.02)


def test_a_perfect_score_on_few_clips_is_not_certain():
    assert share_interval([True] * 10, range(10))[0] < 0.8
