"""What a student trains on: each comment typed in several ways, with the teacher's answers."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ecmag.builders.bundled.corpus import Spelled, spell
from ecmag.builders.bundled.designs import Course
from ecmag.builders.bundled.shards import in_shards
from ecmag.builders.bundled.table import LABELLED_LANGUAGES
from ecmag.builders.bundled.teacher import Answers
from ecmag.builders.bundled.variation import Spellings, Typist


class Lesson(NamedTuple):
    """Comments in parts, and the answers for all their rows."""

    parts: list[Spelled]
    answers: Answers


def retyped(shard: pd.DataFrame, spellings: Spellings) -> list[str]:
    """The comments, typed anew in their `language` unless they are marked `as_typed`."""
    typist = Typist(spellings, seed=int(shard.index[0]))
    return [
        row.text if row.as_typed else typist.retype(row.text, row.language, mixes_scripts=row.kind == "composed")
        for row in shard.itertuples()
    ]


def repeated(table: pd.DataFrame, counts: np.ndarray) -> tuple[pd.DataFrame, np.ndarray]:
    """Each row so many times, and where each came from. A comment that people wrote stands once as they typed it."""
    origins = np.repeat(np.arange(len(table)), counts)
    rows = table.iloc[origins].reset_index(drop=True)
    is_first = np.diff(origins, prepend=-1) > 0
    return rows.assign(as_typed=is_first & rows.kind.isin(["real", "written", "unlabelled", "foreign"])), origins


def prepare_lesson(
    table: pd.DataFrame, answers: Answers, course: Course, spellings: Spellings, characters: list[str]
) -> Lesson:
    """From a task's rows. Dev rows are of a kind that no course repeats."""
    repeats = table.kind.map(course.repeats).fillna(0).to_numpy(float)
    repeats = repeats * np.where((table.kind == "unlabelled") & (table.home == "tamil"), course.tamil_share, 1)
    counts = (repeats + np.random.default_rng(0).random(len(table))).astype(int)
    languages = np.array(LABELLED_LANGUAGES)[answers.languages.argmax(1)]
    rows, origins = repeated(table[["text", "kind"]].assign(language=languages), counts)
    return Lesson(in_shards(_spell, rows, spellings, characters), Answers(*(part[origins] for part in answers)))


def _spell(shard: pd.DataFrame, spellings: Spellings, characters: list[str]) -> Spelled:
    return spell(retyped(shard, spellings), characters)
