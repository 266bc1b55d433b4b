"""Label names: the five that ECMAG answers, and the corpus's spellings of them."""

import re
from collections.abc import Sequence

from ecmag.errors import ECMAGError

LABELS = ("positive", "negative", "mixed", "neutral", "other_language")

_SPELLINGS = {
    **{label.replace("_", " "): label for label in LABELS},
    "mixed feelings": "mixed",
    "unknown state": "neutral",
    "not tamil": "other_language",
    "not malayalam": "other_language",
    "not kannada": "other_language",
}


def standard_label(name: str) -> str | None:
    """Which of LABELS a name spells, if any."""
    return _SPELLINGS.get(_fold(name))


def canonical_labels(names: Sequence[str]) -> list[str]:
    """Respell names as LABELS when all of them are such spellings. A user's own set stays as it is."""
    standard = {name: label for name in set(names) if (label := standard_label(name))}
    return [standard[name] for name in names] if standard.keys() == set(names) else list(names)


def match_labels(names: Sequence[str], model_labels: Sequence[str]) -> list[int]:
    """Give each name's index in a model's labels, matching exactly or else by another spelling."""
    meanings = [_meaning(label) for label in model_labels]
    indices = {label: index for index, label in enumerate(model_labels)}
    for name in set(names) - indices.keys():
        if meanings.count(_meaning(name)) == 1:
            indices[name] = meanings.index(_meaning(name))
    if unknown := sorted(set(names) - indices.keys()):
        shown = ", ".join(repr(name[:40]) for name in unknown[:8]) + (", ..." if len(unknown) > 8 else "")
        raise ECMAGError(
            f"The model's labels are {', '.join(model_labels)}, but the file also has {shown}. "
            "Rename those, name another column with --label-column, or use a model trained on them."
        )
    return [indices[name] for name in names]


def _meaning(name: str) -> str:
    return standard_label(name) or _fold(name)


def _fold(name: str) -> str:
    return re.sub(r"[\s_-]+", " ", name.strip().casefold())
