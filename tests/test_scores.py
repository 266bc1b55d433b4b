import numpy as np
import pytest
from sklearn.metrics import accuracy_score, f1_score, precision_recall_fscore_support

from ecmag.analysis.scores import bootstrap_intervals, calibration_error, confusion_matrix, summarise


@pytest.mark.parametrize("rows", [1, 4, 9, 300])
def test_scores_match_scikit_learn_even_where_labels_are_missing(rows):
    references, predictions = np.random.default_rng(rows).integers(0, 5, (2, rows))
    expected = {"accuracy": accuracy_score(references, predictions)}
    for kind in ("weighted", "macro"):
        scores = precision_recall_fscore_support(references, predictions, average=kind, zero_division=0)
        expected |= dict(zip([f"{kind}_precision", f"{kind}_recall", f"{kind}_f1"], scores, strict=False))
    assert summarise(references, predictions, 6) == pytest.approx(expected)


def test_confusion_rows_are_true_labels():
    assert confusion_matrix([0, 0, 1], [1, 1, 1], 2).tolist() == [[0, 2], [0, 1]]


def test_calibration_error_weighs_each_bin_by_its_comments():
    # Three at 0.75 of which two are right, and a certain one that is wrong.
    probabilities = [[0.75, 0.25]] * 3 + [[1.0, 0.0]]
    assert calibration_error([0, 0, 1, 1], probabilities) == pytest.approx(3 / 4 * (0.75 - 2 / 3) + 1 / 4)


def test_intervals_agree_with_resampling_rows():
    generator = np.random.default_rng(0)
    references = generator.choice(3, 400, p=[0.7, 0.2, 0.1])
    predictions = np.where(generator.random(400) < 0.6, references, generator.integers(0, 3, 400))
    resamples = generator.integers(0, 400, (300, 400))
    scores = [f1_score(references[rows], predictions[rows], average="macro") for rows in resamples]
    intervals = bootstrap_intervals(confusion_matrix(references, predictions, 3))
    assert intervals["macro_f1"] == pytest.approx(np.percentile(scores, [2.5, 97.5]), abs=0.012)


def test_intervals_are_the_same_on_every_run():
    confusion = np.array([[30, 5], [8, 12]])
    assert bootstrap_intervals(confusion) == bootstrap_intervals(confusion)
