"""The comments worth reading: the most negative, the most liked and the most positive."""

from typing import Any

import numpy as np

from ecmag.analysis.comments import Comments
from ecmag.analysis.quotes import shorten

# With LENGTH, these keep a page under 5 MB. A file with no more comments than their sum has all of them shown.
MOST_NEGATIVE, MOST_LIKED, MOST_POSITIVE = 600, 600, 300
LENGTH = 400


def find_highlights(comments: Comments) -> list[dict[str, Any]]:
    """Each chosen comment with its figures, the most negative first. Of a comment's copies, one is chosen."""
    negative, positive = map(comments.labels.index, ("negative", "positive"))
    is_short = comments.count <= MOST_NEGATIVE + MOST_LIKED + MOST_POSITIVE
    names, columns = list(comments.groups), ("texts", "fingerprints", "probabilities", "likes", "groups", "languages")
    kept: list[dict[str, Any]] = []
    # Each kept comment's fingerprint, and how negative, liked and positive it is.
    kept_fingerprints, kept_merits = np.zeros(0, np.uint64), np.zeros((0, 3))
    for texts, fingerprints, probabilities, likes, groups, languages in comments.read(*columns):
        fingerprints = np.concatenate([kept_fingerprints, fingerprints])
        merits = np.vstack([kept_merits, np.c_[probabilities[:, negative], likes, probabilities[:, positive]]])
        chosen = np.arange(len(merits)) if is_short else _choose(fingerprints, merits)
        kept = [kept[place] for place in chosen[chosen < len(kept)]] + [
            {
                "text": shorten(texts[row], LENGTH),
                "sentiment": comments.labels[probabilities[row].argmax()],
                "negative": float(probabilities[row, negative]),
                "positive": float(probabilities[row, positive]),
                "language": languages[row] if languages else None,
                "group": names[groups[row]] if names else None,
                "likes": float(likes[row]) if comments.likes else None,
            }
            for row in chosen[chosen >= len(kept)] - len(kept)
        ]
        kept_fingerprints, kept_merits = fingerprints[chosen], merits[chosen]
    return sorted(kept, key=lambda comment: -comment["negative"])


def _choose(fingerprints: np.ndarray, merits: np.ndarray) -> np.ndarray:
    chosen = []
    for merit, most in zip(merits.T, (MOST_NEGATIVE, MOST_LIKED, MOST_POSITIVE), strict=True):
        order = np.argsort(-merit, kind="stable")[: np.count_nonzero(merit > 0)]
        firsts = np.sort(np.unique(fingerprints[order], return_index=True)[1])
        chosen.append(order[firsts[:most]])
    return np.unique(np.concatenate(chosen))
