"""Linear models on the encoder's own hashed features, so that the n-gram branch can start as one."""

from typing import NamedTuple

import numpy as np
import torch
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from ecmag.auto import ECMAGConfig
from ecmag.builders.bundled.corpus import Corpus
from ecmag.ngram_encoder import WHOLE_WORD_WEIGHT, hash_pairs, hash_words

BUCKETS = 2**19
# Brings an SVM's margins to the scale of logits.
MARGIN_SCALE = 2.2


class LinearModel(NamedTuple):
    """Logits are `counts @ evidence / sqrt(counts @ squared_idf) + bias`."""

    evidence: np.ndarray
    squared_idf: np.ndarray
    bias: np.ndarray


class NgramFeatures:
    """Each comment's counts of character n-grams, words and word pairs, kept as factors to save memory."""

    def __init__(self, corpus: Corpus, buckets: int = BUCKETS) -> None:
        index = corpus.index
        hashed = hash_words(torch.from_numpy(corpus.spelled.characters), ECMAGConfig.max_ngram_length)
        keys = hashed.keys[index.rows]
        next_keys = keys.roll(-1)
        next_keys[(index.starts + index.counts - 1)[index.counts > 0]] = 0
        bounds = np.append(index.starts, len(index.rows))

        def bags(hashes: torch.Tensor, offsets: np.ndarray) -> sparse.csr_array:
            return _counts(hashes.numpy() & (buckets - 1), offsets, buckets)

        whole_words = bags(hashed.keys, np.arange(len(index.words) + 1))
        self._of_words = bags(hashed.ngrams, hashed.offsets.numpy()) + WHOLE_WORD_WEIGHT * whole_words
        self._pairs = WHOLE_WORD_WEIGHT * bags(hash_pairs(keys, next_keys), bounds)
        self._words = _counts(index.rows, bounds, len(index.words))

    def fit(
        self, rows: np.ndarray, labels: np.ndarray, *, cost: float, contrast: bool = False, logistic: bool = False
    ) -> LinearModel:
        """An SVM or logistic regression on TF-IDF. Two labels give one logit. `contrast` favours telling features."""
        counts = self._words[rows] @ self._of_words + self._pairs[rows]
        frequencies = np.bincount(counts.indices, minlength=counts.shape[1])
        idf = (np.log(len(rows) / (1 + frequencies)) + 1) * (frequencies >= 2)
        used = np.flatnonzero(idf)
        features = sparse.diags_array((counts @ idf**2).clip(min=1) ** -0.5) @ (counts[:, used] * idf[used]).tocsr()
        scales = _contrasts(features, labels) if contrast else np.ones(len(used))
        features = (features * scales).tocsr()
        features.indices, features.indptr = sparse.safely_cast_index_arrays(features, np.int32)
        if logistic:
            scale, learner = 1.0, LogisticRegression(C=cost, solver="newton-cg", tol=1e-3)
        else:
            scale, learner = MARGIN_SCALE, LinearSVC(C=cost, tol=0.1, dual=True, random_state=0)
        learner.fit(features, labels)
        evidence = np.zeros((len(idf), len(learner.coef_)), np.float32)
        evidence[used] = scale * learner.coef_.T * (idf[used] * scales)[:, None]
        return LinearModel(evidence, (idf**2).astype(np.float32), scale * learner.intercept_)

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
