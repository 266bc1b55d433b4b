"""Holding comments out in turn, where a dev split alone is too few to judge a model by."""

from typing import NamedTuple

import numpy as np

from ecmag.analysis.copies import fingerprints
from ecmag.training.corpus import Corpus

# With the dev split, that makes five.
FOLDS = 4
# Standard errors. Chance gives a gain of this many about once in 40 times.
CLEAR_GAIN = 2


class HeldOut(NamedTuple):
    """Comments, their labels, and the answers of a model that trained without them."""

    texts: list[str]
    labels: list[str]
    answers: list[str]
    is_cross_validated: bool

    @classmethod
    def of(cls, corpus: Corpus, folds: list[np.ndarray], answers: list[str]) -> "HeldOut":
        """`answers` are for the dev split, and then for each fold."""
        parts = [corpus["validation"][:], *(corpus["train"].select(rows)[:] for rows in folds)]
        texts, labels = ([cell for part in parts for cell in part[name]] for name in ("text", "label"))
        return cls(texts, labels, answers, bool(folds))


def further_folds(corpus: Corpus, enough: int, seed: int) -> list[np.ndarray]:
    """Parts of the training split to hold out after the dev split, until `enough` comments have been, or all.

    A comment's copies stay together. A dev split that the user chose is the only judge.
    """
    missing = enough - len(corpus["validation"])
    if not corpus.is_pooled or missing <= 0:
        return []
    distinct, numbers = np.unique(fingerprints(corpus["train"]["text"][:]), return_inverse=True)
    if len(distinct) < FOLDS:
        return []
    places = np.random.default_rng(seed).permutation(len(distinct))[numbers] % FOLDS
    folds: list[np.ndarray] = []
    while len(folds) < FOLDS and sum(map(len, folds)) < missing:
        folds.append(np.flatnonzero(places == len(folds)))
    return folds


def is_clear_gain(before: np.ndarray, after: np.ndarray) -> bool:
    """Whether more comments were mended than spoilt, beyond chance, given which ones two models get right."""
    mended, spoilt = np.count_nonzero(after & ~before), np.count_nonzero(before & ~after)
    return bool(mended - spoilt > CLEAR_GAIN * (mended + spoilt) ** 0.5)
