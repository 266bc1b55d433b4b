"""What each part of a model and of its teacher adds, on dev."""

from statistics import fmean

import numpy as np
import pandas as pd

from ecmag.analysis.scores import summarise
from ecmag.builders.bundled.finishing import load_student, student_logits
from ecmag.builders.bundled.stages import Build
from ecmag.builders.bundled.table import SMALL, TASKS, numbered
from ecmag.builders.data import DataFolder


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
            columns[title] = {name: _mean_f1(truth, part, sources) for name, part in parts.items()}
    return pd.DataFrame(columns).round(3)


def _mean_f1(truth: np.ndarray, logits: np.ndarray, sources: list[np.ndarray]) -> float:
    return fmean(summarise(truth[rows], logits[rows].argmax(1), logits.shape[1])["weighted_f1"] for rows in sources)


def _splits(task: str, dev: pd.DataFrame) -> dict[str, list[np.ndarray]]:
    if task != SMALL:
        return {task: [np.arange(len(dev))]}
    sources = dev.groupby("source").indices
    return {
        "small, real": [rows for name, rows in sources.items() if DataFolder.is_real(name)],
        "small, written": [rows for name, rows in sources.items() if DataFolder.is_written(name)],
    }
