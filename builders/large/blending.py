"""Fitting how far the transformer and the n-gram model are each trusted, on dev, which neither trained on."""

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import log_softmax

from ecmag.analysis.scores import mean_f1
from ecmag.builders.data import DataFolder, guide_labels, source_rows
from ecmag.checkpoints.joining import Blend
from ecmag.configuration_ecmag import DEFAULT_LABELS
from ecmag.training.calibration import fit_calibration

OTHER = DEFAULT_LABELS.index("other_language")
DIGITS = 4
# The lowest confidence that costs no more F1 than this, on real or on written comments, counts as sure.
CONFIDENCES, AFFORDABLE_LOSS = (0.8, 0.85, 0.9, 0.93, 0.95, 0.97, 0.99), 0.002


def fit_blend(transformer: np.ndarray, ngrams: np.ndarray, labels: np.ndarray) -> Blend:
    """The trusts that make the labels likeliest, then the usual calibration. `ngrams` is as `all_answers` gives it."""
    answers = np.stack([transformer, *ngrams], 2)

    def loss(trusts: np.ndarray) -> float:
        return -log_softmax(answers @ trusts, 1)[np.arange(len(labels)), labels].mean()

    count = answers.shape[2]
    trusts = minimize(loss, np.full(count, 1 / count), bounds=[(0, None)] * count).x
    offsets, temperature = fit_calibration(answers @ trusts, labels)
    first, *others = (trusts / temperature).round(DIGITS).tolist()
    return Blend(first, others, (np.array(offsets) / temperature).round(DIGITS).tolist(), None)


def blended(transformer: np.ndarray, ngrams: np.ndarray, blend: Blend) -> np.ndarray:
    """The logits that the joined model's fusion gives."""
    return np.stack([transformer, *ngrams], 2) @ [blend.transformer_trust, *blend.ngram_trusts] + blend.offsets


def fit_large(dev: pd.DataFrame, transformer: np.ndarray, small: np.ndarray) -> Blend:
    """The blend of the sentiments, on real comments, and the confidence from which `small` answers alone."""
    labels = np.array([*map(DEFAULT_LABELS.index, guide_labels(dev))])
    rows = dev.source.map(DataFolder.is_real).to_numpy() & (labels != OTHER)
    blend = fit_blend(transformer[rows, :OTHER], small[:, rows, :OTHER], labels[rows])
    blend = blend._replace(offsets=[*blend.offsets, 0.0])
    smalls, confidences = small[0].argmax(1), np.exp(small[0].max(1))
    own = np.where(smalls == OTHER, OTHER, blended(transformer, small, blend)[:, :OTHER].argmax(1))

    def f1s(confidence: float) -> np.ndarray:
        answers = np.where(confidences >= confidence, smalls, own)
        return np.array(
            [mean_f1(labels, answers, sources, len(DEFAULT_LABELS)) for sources in source_rows(dev).values()]
        )

    affordable = (confidence for confidence in CONFIDENCES if (f1s(np.inf) - f1s(confidence)).max() <= AFFORDABLE_LOSS)
    return blend._replace(sure_confidence=next(affordable, CONFIDENCES[-1]))
