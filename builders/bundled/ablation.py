"""What each part of a model and of its teacher adds, on dev."""

import numpy as np
import pandas as pd

from ecmag.analysis.scores import mean_f1
from ecmag.builders.bundled.finishing import load_student, student_logits
from ecmag.builders.bundled.stages import Build
from ecmag.builders.bundled.table import SMALL, TASKS, numbered
from ecmag.builders.data import source_rows


def ablation(build: Build) -> pd.DataFrame:
    """Weighted F1 of the sentiment, before calibration: a row for each part, and a column for each dev split."""
    columns: dict[str, dict[str, float]] = {}
    for task, labels in TASKS.items():
        dev, model = build.dev(task), load_student(task, build.student(task))
        logits = student_logits(model, dev.text, build.characters())[..., : len(labels)].swapaxes(0, 1)
        names = ["the bundled model", *(f"its {branch} branch" for branch in model.config.branches)]
        parts = build.teacher_on_dev(task) | dict(zip(names, logits, strict=True))
        truth = numbered(dev.label, labels)
        for title, sources in _splits(task, dev).items():
            columns[title] = {
                name: mean_f1(truth, part.argmax(1), sources, len(labels)) for name, part in parts.items()
            }
    return pd.DataFrame(columns).round(3)


def _splits(task: str, dev: pd.DataFrame) -> dict[str, list[np.ndarray]]:
    if task != SMALL:
        return {task: [np.arange(len(dev))]}
    return {f"{task}, {kind}": sources for kind, sources in source_rows(dev).items()}
