"""The training sentences that a language model wrote and labelled for this project, in builders/written/."""

from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import yaml

from ecmag.builders.bundled.table import OUR_LANGUAGES, comments

WRITTEN = Path(__file__).parents[1] / "written"
CHECKS = Path(__file__).parents[2] / "benchmarks" / "sentences"
OPPOSITE = {"positive": "negative", "negative": "positive"}
# The words within one of these must mean the same to a model.
INTERCHANGEABLE = {"groups.txt": ("religion", "caste", "gender", "region"), "names.txt": ("person", "party")}


class Opinion(NamedTuple):
    """A predicate, and its negated forms, which have the opposite label."""

    label: str
    phrase: str
    negated: list[str]


def written_comments() -> pd.DataFrame:
    """Every written sentence, and each opinion beside its negated forms."""
    tables = []
    for folder in sorted(path for path in WRITTEN.iterdir() if path.is_dir()):
        rows = [row for path in sorted(folder.glob("*.tsv")) if path.stem != "opinions" for row in _read(path)]
        for label, phrase, negated in opinions(folder.name) if folder.name in OUR_LANGUAGES else []:
            rows += [[label, phrase], *([OPPOSITE[label], form] for form in negated)]
        labels, texts = zip(*rows, strict=True)
        tables.append(comments(texts, "written", folder.name, label=labels, language=folder.name))
    return pd.concat(tables, ignore_index=True)


def check_sentences() -> set[str]:
    """The sentences that measure the models, which training must not hold even by chance. A lone emoji is exempt."""
    texts = {row[-1] for path in CHECKS.glob("*.tsv") for row in _read(path)}
    return {text for text in texts if any(map(str.isalnum, text))}


def opinions(language: str) -> list[Opinion]:
    """A language's words of opinion."""
    rows = _read(WRITTEN / language / "opinions.tsv")
    return [Opinion(label, phrase, [form.strip() for form in negated.split("|")]) for label, phrase, negated in rows]


def parts(language: str) -> dict[str, Any]:
    """The subjects, joining words, frames and groups from which a language's sentences are composed."""
    return yaml.safe_load((WRITTEN / language / "parts.yaml").read_text(encoding="utf-8"))


def interchangeable(language: str) -> list[list[str]]:
    """The words for groups of people, and the names: those of every language, then this one's own."""
    own = parts(language)["groups"]
    return [
        [word for [word] in _read(WRITTEN / file)] + [word.lower() for kind in kinds for word in own[kind]]
        for file, kinds in INTERCHANGEABLE.items()
    ]


def _read(path: Path) -> list[list[str]]:
    return [line.split("\t") for line in path.read_text(encoding="utf-8").splitlines()]
