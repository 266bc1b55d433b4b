"""Precision, recall, F1, calibration and their uncertainty, from label indices."""

import numpy as np
from numpy.typing import ArrayLike

LABEL_METRICS = ("precision", "recall", "f1")
CALIBRATION_BINS = 10


def summarise(references: ArrayLike, predictions: ArrayLike, num_labels: int) -> dict[str, float]:
    """Accuracy, and weighted and macro precision, recall and F1, as scikit-learn gives them."""
    confusion = confusion_matrix(references, predictions, num_labels)
    return {name: float(score) for name, score in average_scores(confusion).items()}


def mean_f1(references: np.ndarray, predictions: np.ndarray, groups: list[np.ndarray], num_labels: int) -> float:
    """Weighted F1, as the mean over groups of rows."""
    return float(
        np.mean([summarise(references[rows], predictions[rows], num_labels)["weighted_f1"] for rows in groups])
    )


def calibration_error(references: ArrayLike, probabilities: ArrayLike) -> float:
    """The mean gap between confidence and accuracy, over ten equal-width bins of confidence."""
    probabilities = np.asarray(probabilities)
    correct = probabilities.argmax(1) == np.asarray(references)
    counts, confidence, accuracy = reliability(probabilities.max(1), correct)
    return float(np.average(np.abs(confidence - accuracy), weights=counts))


def confusion_matrix(references: ArrayLike, predictions: ArrayLike, num_labels: int) -> np.ndarray:
    """Counts, with a row for each true label and a column for each predicted one."""
    cells = np.asarray(references, np.intp) * num_labels + np.asarray(predictions, np.intp)
    return np.bincount(cells, minlength=num_labels**2).reshape(num_labels, num_labels)


def label_scores(confusion: np.ndarray) -> dict[str, np.ndarray]:
    """Each label's precision, recall and F1, from a confusion matrix."""
    hits, support, predicted = confusion.diagonal(), confusion.sum(1), confusion.sum(0)
    return {
        "precision": _share(hits, predicted),
        "recall": _share(hits, support),
        "f1": _share(2 * hits, support + predicted),
    }


def average_scores(confusion: np.ndarray) -> dict[str, np.ndarray]:
    """The scores that `summarise` names, from a confusion matrix."""
    scores, support = label_scores(confusion), confusion.sum(1)
    averages = {"accuracy": _share(confusion.trace(), support.sum())}
    # Like scikit-learn, the macro average leaves out a label that is neither true nor predicted anywhere.
    for kind, weights in {"weighted": support, "macro": support + confusion.sum(0) > 0}.items():
        for metric in LABEL_METRICS:
            averages[f"{kind}_{metric}"] = _share((scores[metric] * weights).sum(), weights.sum())
    return averages


def bootstrap_intervals(confusion: np.ndarray, *, resamples: int = 1000, seed: int = 0) -> dict[str, list[float]]:
    """The 95% percentile interval of each of `average_scores`."""
    # Resampling rows amounts to one multinomial draw over the cells, so the cost does not grow with the rows.
    generator, total = np.random.default_rng(seed), confusion.sum()
    shares = confusion.ravel() / total
    draws = [average_scores(generator.multinomial(total, shares).reshape(confusion.shape)) for _ in range(resamples)]
    return {name: np.percentile([draw[name] for draw in draws], [2.5, 97.5]).tolist() for name in draws[0]}


def reliability(confidence: np.ndarray, correct: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each bin of confidence: its number of comments, their mean confidence and their accuracy."""
    bins = np.minimum((confidence * CALIBRATION_BINS).astype(np.intp), CALIBRATION_BINS - 1)
    counts = np.bincount(bins, minlength=CALIBRATION_BINS)
    return (
        counts,
        _share(np.bincount(bins, confidence, CALIBRATION_BINS), counts),
        _share(np.bincount(bins, correct, CALIBRATION_BINS), counts),
    )


def _share(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    # `whole` is a count, and where it is zero so is `part`.
    return part / np.maximum(whole, 1)
