"""Themes for the whole file and for parts of it, from no more text than fits in memory."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ecmag.analysis.comments import Comments
from ecmag.analysis.themes import Subjects

SIDES = ("negative", "positive")
# In characters. A file of up to about 30,000 comments is read whole, and a larger one sampled.
WHOLE_TEXT, PARTS_TEXT = 2_500_000, 2_500_000
THEMES_IN_WHOLE, THEMES_IN_PART = 8, 5
QUOTES_IN_WHOLE, QUOTES_IN_PART = 3, 2

# The spool's column that numbers the parts, and a number in it.
Scope = tuple[str, int]
WHOLE: Scope = ("whole", 0)


def find_reasons(comments: Comments, parts: Sequence[Scope]) -> dict[Scope, dict[str, Any]]:
    """The `negative` and the `positive` themes of WHOLE and of each part, and the `fraction_read` to find them."""
    sizes = _count_characters(comments, [WHOLE, *parts])
    fractions = {WHOLE: min(WHOLE_TEXT / sizes[WHOLE], 1.0)}
    fractions |= {part: min(max(PARTS_TEXT / len(parts) / sizes[part], fractions[WHOLE]), 1.0) for part in parts}
    subjects, members = _draw(comments, fractions)
    reasons: dict[Scope, dict[str, Any]] = {}
    for scope, fraction in fractions.items():
        most, quotes = (THEMES_IN_WHOLE, QUOTES_IN_WHOLE) if scope == WHOLE else (THEMES_IN_PART, QUOTES_IN_PART)
        found = {
            side: subjects.themes(members[scope], comments.labels.index(side), most=most, quotes=quotes)
            for side in SIDES
        }
        for theme in (*found["negative"], *found["positive"]):
            theme["comments"] = round(theme["comments"] / fraction)
        reasons[scope] = {**found, "fraction_read": round(fraction, 6)}
    return reasons


def _count_characters(comments: Comments, scopes: Sequence[Scope]) -> dict[Scope, float]:
    sizes = dict.fromkeys(scopes, 0.0)
    for column in {column for column, _ in scopes}:
        for parts, lengths in comments.read(column, "lengths"):
            for part, size in enumerate(np.bincount(parts, lengths).tolist()):
                if (column, part) in sizes:
                    sizes[column, part] += size
    return sizes


def _draw(comments: Comments, fractions: Mapping[Scope, float]) -> tuple[Subjects, dict[Scope, list[int]]]:
    """A fraction of each scope's comments, with each copied one once. Fingerprints serve as the random numbers."""
    numbers: dict[int, int] = {}
    texts: list[str] = []
    probabilities = []
    members: dict[Scope, set[int]] = {scope: set() for scope in fractions}
    columns = sorted({column for column, _ in fractions})
    for batch, fingerprints, scores, *parts in comments.read("texts", "fingerprints", "probabilities", *columns):
        lots = fingerprints / 2**64
        for (column, part), fraction in fractions.items():
            rows = np.flatnonzero((parts[columns.index(column)] == part) & (lots <= fraction))
            for row, fingerprint in zip(rows.tolist(), fingerprints[rows].tolist(), strict=True):
                if fingerprint not in numbers:
                    numbers[fingerprint] = len(texts)
                    texts.append(batch[row])
                    probabilities.append(scores[row].tolist())
                members[column, part].add(numbers[fingerprint])
    subjects = Subjects(texts, np.reshape(probabilities, (len(texts), len(comments.labels))))
    return subjects, {scope: sorted(rows) for scope, rows in members.items()}
