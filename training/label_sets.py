"""Which labels a model is trained for: its own, or the comments'."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from difflib import get_close_matches

from ecmag.errors import ECMAGError
from ecmag.tables.labels import LABELS, canonical_labels, match_labels
from ecmag.tables.notices import plural

MAX_LABELS = 1000
# Where all but this share of the comments have the model's labels, a label that resembles one is a slip of the hand.
SLIP_SHARE, SLIP_LIKENESS = 0.05, 0.8


def choose_labels(names: Sequence[str], known: Sequence[str]) -> list[str]:
    """The `known` labels if the comments have only those, or some of them. Otherwise, the comments' own."""
    # Labels that differ only in their capitals are one, in its commonest spelling.
    counts = Counter(canonical_labels(names))
    found = set({name.casefold(): name for name, _ in reversed(counts.most_common())}.values())
    if not 2 <= len(found) <= min(MAX_LABELS, len(names) // 2):
        raise ECMAGError(
            f"Training needs from 2 to {MAX_LABELS} labels, with a few comments for each, but found {len(found)} among "
            f"{len(names)} comments. Add comments, or name the labels' column with --label-column."
        )
    strangers = unknown_labels(names, known)
    if not strangers:
        return list(known)
    are_few = sum(counts[name] for name in strangers) <= max(1, SLIP_SHARE * len(names))
    for name in strangers:
        if are_few and (meant := _resembled(name, known)):
            raise ECMAGError(
                f"The label {name!r:.40}, on {plural(counts[name], 'comment')}, looks like a slip for {meant!r}. "
                "Correct it or, if it is meant, add --new-labels."
            )
    return sorted(found, key=LABELS.index if found <= set(LABELS) else str)


def shared_labels(labels: Sequence[str], others: Sequence[str]) -> dict[int, int]:
    """For each of `labels` that is among `others` in any spelling, its index here and its index there."""
    shared = {}
    for index, label in enumerate(labels):
        with suppress(ECMAGError):
            [shared[index]] = match_labels([label], others)
    return shared


def unknown_labels(names: Sequence[str], labels: Sequence[str]) -> list[str]:
    """The distinct names that are not among `labels` in any spelling."""
    distinct = list(dict.fromkeys(names))
    shared = shared_labels(distinct, labels)
    return [name for index, name in enumerate(distinct) if index not in shared]


def _resembled(name: str, labels: Sequence[str]) -> str | None:
    """The label that a name is short for, or nearly spells. Numbered labels, as in topic_1, only look alike."""
    words, name = [label for label in labels if not any(map(str.isdigit, label))], name.casefold()
    alike = [label for label in words if label.startswith(name)] + get_close_matches(name, words, 1, SLIP_LIKENESS)
    return next(iter(alike), None)
