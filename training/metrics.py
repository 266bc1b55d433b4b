"""ECMAG's scores as an `evaluate` metric that needs no network."""

import datasets
import evaluate
from transformers import EvalPrediction

from ecmag.analysis.scores import summarise


class ClassificationScores(evaluate.Metric):
    """Accuracy, and weighted and macro precision, recall and F1."""

    def _info(self) -> evaluate.MetricInfo:
        features = datasets.Features({"predictions": datasets.Value("int64"), "references": datasets.Value("int64")})
        return evaluate.MetricInfo(description=self.__doc__, citation="", features=features)

    def _compute(self, *, predictions: list[int], references: list[int], num_labels: int) -> dict[str, float]:
        return summarise(references, predictions, num_labels)


def compute_metrics(outputs: EvalPrediction) -> dict[str, float]:
    """Score a split's logits."""
    logits, metric = outputs.predictions, ClassificationScores(keep_in_memory=True)
    return metric.compute(predictions=logits.argmax(1), references=outputs.label_ids, num_labels=logits.shape[1])
