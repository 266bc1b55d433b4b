"""A quick model of `small`'s kind that has never seen some sources. Two minutes on one core."""

from collections.abc import Collection
from pathlib import Path

import numpy as np

from ecmag.builders.bundled.corpus import choose_characters, spell
from ecmag.builders.bundled.designs import DESIGNS, Course, config_of
from ecmag.builders.bundled.finishing import calibrate, save_student
from ecmag.builders.bundled.lesson import Lesson
from ecmag.builders.bundled.linear import NgramFeatures
from ecmag.builders.bundled.student import distil, new_student
from ecmag.builders.bundled.table import LABELLED_LANGUAGES, SMALL, TASKS, numbered
from ecmag.builders.bundled.teacher import Answers
from ecmag.builders.data import DataFolder

# The labels stand in for a teacher's answers, with this much doubt.
SMOOTHING = 0.08
COURSE = Course(repeats={}, epochs=2, batch_size=512, word_rate=6e-3)


def make_draft(data: DataFolder, left_out: Collection[str], folder: Path) -> None:
    """Train on the labelled comments of every other source, as they were typed."""
    train, dev = (rows[~rows.source.isin(left_out)] for rows in map(data.labelled, ("train", "dev")))
    characters, labels, count = choose_characters(train.text), numbered(train.label, TASKS[SMALL]), len(TASKS[SMALL])
    svm = NgramFeatures(train.text, characters, config_of(SMALL)).fit(labels, cost=DESIGNS[SMALL].svm_cost)
    answers = Answers(
        np.eye(count, dtype=np.float32)[labels] * (1 - SMOOTHING) + SMOOTHING / count,
        np.eye(len(LABELLED_LANGUAGES), dtype=np.float32)[numbered(train.language, LABELLED_LANGUAGES)],
    )
    model = new_student(SMALL, svm)
    distil(model, COURSE, Lesson([spell(train.text, characters)], answers), characters)
    calibrate(model, SMALL, dev, characters)
    save_student(model, SMALL, characters, folder)
