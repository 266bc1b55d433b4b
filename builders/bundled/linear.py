"""A member of the teacher: SVMs on the n-gram encoder's own features, so that a student's branch can start as them."""

import warnings
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import torch
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

from ecmag.builders.bundled.corpus import spell
from ecmag.configuration_ecmag import ECMAGConfig
from ecmag.ngram_encoder import WHOLE_WORD_WEIGHT, hash_pairs, hash_words

# Brings an SVM's margins to the scale of logits.
MARGIN_SCALE = 2.2
# The weights settle in this many. Comments of one repeated word would keep the solver going for hundreds more.
PASSES = 15


class LinearModel(NamedTuple):
    """Logits are `counts @ evidence / sqrt(counts @ squared_idf) + bias`."""

    evidence: np.ndarray
    squared_idf: np.ndarray
    bias: np.ndarray


class NgramFeatures:
    """Each comment's counts of character n-grams, words and word pairs, kept as factors to save memory."""

    def __init__(self, texts: Iterable[str], characters: list[str], config: ECMAGConfig) -> None:
        spelled, buckets = spell(texts, characters), config.ngram_buckets
        hashed = hash_words(torch.from_numpy(spelled.characters).long(), config)
        bounds = np.append(0, spelled.comment_lengths.cumsum())
        keys = hashed.keys[spelled.words]
        next_keys = keys.roll(-1)
        next_keys[bounds[1:][spelled.comment_lengths > 0] - 1] = 0

        def bags(hashes: torch.Tensor, offsets: np.ndarray) -> sparse.csr_array:
            return _counts(hashes.numpy() & (buckets - 1), offsets, buckets)

        whole_words = bags(hashed.keys, np.arange(len(hashed.keys) + 1))
        self._of_words = bags(hashed.ngrams, hashed.offsets.numpy()) + WHOLE_WORD_WEIGHT * whole_words
        self._pairs = WHOLE_WORD_WEIGHT * bags(hash_pairs(keys, next_keys), bounds)
        self._words = _counts(spelled.words, bounds, len(hashed.keys))

    def fit(self, labels: np.ndarray, *, cost: float) -> LinearModel:
        """The mean of two SVMs on TF-IDF, one of which favours the features that tell labels apart."""
        counts = self._words @ self._of_words + self._pairs
        frequencies = np.bincount(counts.indices, minlength=counts.shape[1])
        idf = (np.log(len(labels) / (1 + frequencies)) + 1) * (frequencies >= 2)
        tf_idf = sparse.diags_array((counts @ idf**2).clip(min=1) ** -0.5) @ (counts * idf).tocsr()
        evidence, biases = [], []
        for scales in (np.ones(len(idf)), _contrasts(tf_idf, labels)):
            features = (tf_idf * scales).tocsr()
            features.indices, features.indptr = sparse.safely_cast_index_arrays(features, np.int32)
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                svm = LinearSVC(C=cost, max_iter=PASSES, dual=True, random_state=0).fit(features, labels)
            evidence.append(svm.coef_.T * (idf * scales)[:, None])
            biases.append(svm.intercept_)
        return LinearModel(MARGIN_SCALE * np.mean(evidence, 0), idf**2, MARGIN_SCALE * np.mean(biases, 0))

    def logits(self, model: LinearModel) -> np.ndarray:
        """The model's logits for every comment."""
        table = np.column_stack([model.evidence, model.squared_idf])
        totals = self._words @ (self._of_words @ table) + self._pairs @ table
        return totals[:, :-1] / np.sqrt(totals[:, -1:].clip(min=1)) + model.bias


def _contrasts(features: sparse.csr_array, labels: np.ndarray) -> np.ndarray:
    """How far each feature's labels are from the usual ones, scaled to leave the features' mean length as it is."""
    counts = np.eye(labels.max() + 1)[labels].T @ (features > 0)
    usual = counts.sum(1, keepdims=True) / counts.sum()
    contrasts = np.abs((counts + 5 * usual) / (counts.sum(0) + 5) - usual).sum(0) + 0.15
    energy = features.power(2).sum(0)
    return contrasts * np.sqrt(energy.sum() / (energy @ contrasts**2))


def _counts(columns: np.ndarray, offsets: np.ndarray, width: int) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(columns), np.float32), columns, offsets), (len(offsets) - 1, width), copy=True)
