"""The sentiment towards each of some names."""

import heapq
from collections.abc import Sequence
from typing import Any

import numpy as np

from ecmag.analysis.comments import Comments
from ecmag.analysis.passages import Names, Passage
from ecmag.analysis.quotes import shorten
from ecmag.analysis.reasons import SIDES
from ecmag.analysis.shares import estimate_shares
from ecmag.inference.classifier import Classifier
from ecmag.tables.labels import canonical_labels

QUOTES = 3
MIXED_DISCOUNT = 0.05


def score_passages(classifier: Classifier, passages: Sequence[Passage]) -> np.ndarray:
    """The probabilities of each passage's sentiment towards its name."""
    probabilities = classifier.predict_proba([passage.text for passage in passages])
    labels = canonical_labels(classifier.labels)
    if "mixed" in labels:
        # Words such as "only" tell the model of a second side, which has here been cut away.
        probabilities[[passage.is_one_clause_of_several for passage in passages], labels.index("mixed")] *= (
            MIXED_DISCOUNT
        )
    sides = [labels.index(side) for side in SIDES]
    compared = np.flatnonzero([passage.is_compared_with for passage in passages])[:, None]
    probabilities[compared, sides] = probabilities[compared, sides[::-1]]
    return probabilities / probabilities.sum(1, keepdims=True)


def find_about(comments: Comments, classifier: Classifier, names: Names) -> list[dict[str, Any]]:
    """For each name: the `comments` that hold it, the `shares` of what they say of it, and `quotes` for each side."""
    labels = canonical_labels(classifier.labels)
    quotes: list[dict[str, list[tuple[float, str]]]] = [{side: [] for side in SIDES} for _ in names.names]
    for texts, weights in comments.read("texts", "weights"):
        found = [(row, *mention) for row, text in enumerate(texts) for mention in names.passages(text).items()]
        if not found:
            continue
        rows, numbers, passages = zip(*found, strict=True)
        probabilities = score_passages(classifier, passages)
        answers = probabilities.argmax(1)
        comments.append(mentions=(answers, np.array(numbers), weights[list(rows)]))
        for row, number, answer, confidence in zip(rows, numbers, answers, probabilities.max(1), strict=True):
            if (best := quotes[number].get(labels[answer])) is not None:
                quote = shorten(texts[row])
                if all(quote != other for _, other in best):
                    # A comment that was cut may have lost the name.
                    best[:] = heapq.nlargest(QUOTES, [*best, (confidence - (quote != texts[row].strip()), quote)])
    shares = estimate_shares(comments.column("mentions"), len(names.names), len(labels), correction=None)
    return [
        {"name": name, **figures, "quotes": {side: [quote for _, quote in best] for side, best in sides.items()}}
        for name, figures, sides in zip(names.names, shares.describe(range(len(quotes)), labels), quotes, strict=True)
    ]
