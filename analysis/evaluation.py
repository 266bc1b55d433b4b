"""How a model's answers compare with a file's labels."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import regex

from ecmag.analysis import scores
from ecmag.preprocessing.scripts import LANGUAGES, block

LATIN = regex.compile(r"\p{Latin}")
NATIVE = regex.compile(f"[{''.join(map(block, LANGUAGES))}]")
# By whether a comment has Latin letters, and whether it has native ones.
SCRIPTS = {(True, False): "latin", (False, True): "native", (True, True): "both", (False, False): "neither"}


class Mistake(NamedTuple):
    """A comment whose predicted label is not the file's."""

    text: str
    label: str
    predicted: str
    confidence: float


class Evaluation:
    """Labelled comments and a model's probabilities for them. `references` are indices into `labels`."""

    def __init__(
        self, texts: Sequence[str], references: Sequence[int], probabilities: np.ndarray, labels: Sequence[str]
    ) -> None:
        self.texts, self.labels, self.probabilities = texts, list(labels), probabilities
        self.references, self.predictions = np.asarray(references), probabilities.argmax(1)
        self.confidence, self.correct = probabilities.max(1), self.predictions == self.references

    def summary(self) -> dict[str, Any]:
        """Every figure, in plain types that JSON can hold."""
        confusion = self._confusion(slice(None))
        by_label = scores.label_scores(confusion) | {"comments": confusion.sum(1)}
        scripts = np.array([SCRIPTS[bool(LATIN.search(text)), bool(NATIVE.search(text))] for text in self.texts])
        return _averages(confusion) | {
            "calibration_error": scores.calibration_error(self.references, self.probabilities),
            "labels": {
                label: {name: column[index].item() for name, column in by_label.items()}
                for index, label in enumerate(self.labels)
            },
            "confusion_matrix": confusion.tolist(),
            "reliability": [
                {"comments": int(count), "confidence": float(confidence), "accuracy": float(accuracy)}
                for count, confidence, accuracy in zip(*scores.reliability(self.confidence, self.correct), strict=True)
                if count
            ],
            "scripts": {
                script: _averages(self._confusion(scripts == script))
                for script in SCRIPTS.values()
                if script in scripts
            },
        }

    def mistakes(self, count: int) -> list[Mistake]:
        """The wrong answers that the model was surest of."""
        wrong = np.flatnonzero(~self.correct)
        surest = wrong[np.argsort(-self.confidence[wrong], kind="stable")[:count]]
        return [
            Mistake(
                self.texts[row],
                self.labels[self.references[row]],
                self.labels[self.predictions[row]],
                float(self.confidence[row]),
            )
            for row in surest
        ]

    def _confusion(self, rows: slice | np.ndarray) -> np.ndarray:
        return scores.confusion_matrix(self.references[rows], self.predictions[rows], len(self.labels))


def _averages(confusion: np.ndarray) -> dict[str, Any]:
    return {
        "comments": int(confusion.sum()),
        **{name: float(score) for name, score in scores.average_scores(confusion).items()},
        "intervals": scores.bootstrap_intervals(confusion),
    }
