"""The table of comments that every stage shares."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from ecmag.builders.data import FIRE_LANGUAGES
from ecmag.configuration_ecmag import DEFAULT_LABELS, OTHER_LANGUAGES
from ecmag.preprocessing.scripts import LANGUAGES

# Each task is one way of labelling, and one bundled model. For `small` the language decides other_language.
SMALL = "small"
TASKS = {SMALL: DEFAULT_LABELS[:-1]} | {f"fire-{language}": DEFAULT_LABELS for language in FIRE_LANGUAGES}
OUR_LANGUAGES = (*LANGUAGES, "english")
MODEL_LANGUAGES = (*OUR_LANGUAGES, *OTHER_LANGUAGES)
# "none" is a comment of only emoji, numbers or names.
LABELLED_LANGUAGES = (*MODEL_LANGUAGES, "none")


def comments(
    texts: Iterable[str], kind: str, home: Any, *, label: Any = "", language: Any = "", task: Any = SMALL
) -> pd.DataFrame:
    """Rows of one `kind`. `home` is the language of their source, and a `label` or `language` may be unknown."""
    columns = {"kind": kind, "home": home, "label": label, "language": language, "task": task}
    return pd.DataFrame({"text": list(texts)} | {name: _values(value) for name, value in columns.items()})


def numbered(names: pd.Series, known: tuple[str, ...]) -> np.ndarray:
    """Each name's place among those `known`, or -1."""
    return pd.Index(known).get_indexer(names)


def _values(value: Any) -> Any:
    return value if isinstance(value, str) else list(value)
