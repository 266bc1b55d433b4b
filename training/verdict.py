"""Whether training helped: the starting model and the trained one on the same held-out comments."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from ecmag.analysis.scores import summarise
from ecmag.inference.classifier import Classifier
from ecmag.tables.notices import plural
from ecmag.training.folds import HeldOut, is_clear_gain
from ecmag.training.label_sets import shared_labels


@dataclass(frozen=True)
class Verdict:
    """`before` is the answers of the starting model. It is None if that had none of the labels."""

    held_out: HeldOut
    before: list[str] | None
    has_new_labels: bool

    @property
    def is_worse(self) -> bool:
        """Whether the starting model is the one to keep."""
        return self.before is not None and self._f1(self.held_out.answers) < self._f1(self.before)

    def scores(self) -> dict[str, float]:
        """Those of the model that is kept."""
        return score_names(
            self.held_out.labels, self.before if self.before and self.is_worse else self.held_out.answers
        )

    def figures(self) -> dict[str, object]:
        """Both models' scores, for programs."""
        labels, before = self.held_out.labels, self.before
        return {
            "comments": len(labels),
            "cross_validated": self.held_out.is_cross_validated,
            "before": before and score_names(labels, before),
            "after": score_names(labels, self.held_out.answers),
            "kept": "before" if self.is_worse else "after",
        }

    def describe(self, folder: str) -> list[str]:
        """Before and after in plain words, and what `folder` now holds."""
        labels, after = self.held_out.labels, self.held_out.answers
        [(commonest, _)] = Counter(labels).most_common(1)
        constant = [commonest] * len(labels)
        how = "each kept out of training in turn" if self.held_out.is_cross_validated else "kept out of training"
        start = "Before" if self.before else f"Before, with none of these labels to give, always saying {commonest!r}"
        lines = [
            f"Checked on {plural(len(labels), 'comment')}, {how}.",
            f"{start}: {self._in_words(self.before or constant)}",
            f"After: {self._in_words(after)}",
        ]
        advice = "Check the labels, or label more comments."
        if self.is_worse:
            ending = f"Training did not help, so it was undone: {folder} holds the starting model, unchanged. {advice}"
        elif self.has_new_labels and self._f1(after) <= self._f1(constant):
            ending = f"The model in {folder} is no better than always saying {commonest!r}, so do not use it. {advice}"
        elif is_clear_gain(self._hits(self.before or constant), self._hits(after)):
            ending = f"Training helped. Saved the model in {folder}."
        else:
            ending = f"It is no worse, but these comments cannot show that it is better. Saved the model in {folder}."
        return [*lines, ending]

    def _in_words(self, answers: list[str]) -> str:
        return f"{self._hits(answers).mean():.0%} right (weighted F1 {self._f1(answers):.3f})."

    def _hits(self, answers: list[str]) -> np.ndarray:
        return np.array(answers) == np.array(self.held_out.labels)

    def _f1(self, answers: list[str]) -> float:
        return score_names(self.held_out.labels, answers)["weighted_f1"]


def answers_of(classifier: Classifier, texts: list[str], labels: list[str]) -> list[str]:
    """A model's answers as users get them, spelled as in `labels` where they are among those."""
    names = {classifier.labels[there]: labels[here] for here, there in shared_labels(labels, classifier.labels).items()}
    return [names.get(answer.label, answer.label) for answer in classifier.predict(texts)]


def score_names(labels: list[str], answers: list[str]) -> dict[str, float]:
    """The usual scores, from labels and answers by name."""
    names, numbers = np.unique([*labels, *answers], return_inverse=True)
    return summarise(numbers[: len(labels)], numbers[len(labels) :], len(names))
