"""The teacher: its members' logits blended, and corrected by the labels that are known."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from ecmag.builders.bundled.table import LABELLED_LANGUAGES, TASKS, numbered

# How far a row's own label outweighs the teacher's answer. A composed sentence's is right by construction.
TRUST = {"real": 0.4, "written": 0.6, "composed": 0.85}


class Answers(NamedTuple):
    """The probabilities of each row's labels and languages."""

    labels: np.ndarray
    languages: np.ndarray


def blend(members: list[np.ndarray], table: pd.DataFrame, task: str) -> np.ndarray:
    """The members' logits for a task's rows, weighted so as to make its dev labels most likely."""
    is_dev = (table.kind == "dev").to_numpy()
    dev, labels = np.stack([logits[is_dev] for logits in members], 2), numbered(table.label[is_dev], TASKS[task])

    def loss(weights: np.ndarray) -> float:
        return -log_softmax(dev @ weights, 1)[np.arange(len(labels)), labels].mean()

    weights = minimize(loss, np.full(len(members), 1 / len(members)), bounds=[(0, None)] * len(members)).x
    return sum(np.float32(weight) * logits for weight, logits in zip(weights, members, strict=True))  # type: ignore[return-value]


def answers(label_logits: np.ndarray, language_logits: np.ndarray, table: pd.DataFrame, task: str) -> Answers:
    """What a student should say of each row."""
    trust = table.kind.map(TRUST).fillna(0).to_numpy()
    return Answers(
        _corrected(label_logits, numbered(table.label, TASKS[task]), trust),
        _corrected(language_logits, numbered(table.language, LABELLED_LANGUAGES), np.where(trust, 0.7, 1)),
    )


def _corrected(logits: np.ndarray, known: np.ndarray, trust: np.ndarray) -> np.ndarray:
    share = (trust * (known >= 0))[:, None]
    return ((1 - share) * softmax(logits.astype(np.float32), 1) + share * np.eye(logits.shape[1])[known]).astype("f4")
