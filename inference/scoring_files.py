"""Scoring a file of any size in flat memory: `score_file` takes a path, and `score_table` an open table."""

import heapq
import os
import random
from collections.abc import Callable, Iterator, Sequence
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np
from tqdm import tqdm

from ecmag.inference.summary import Summary
from ecmag.tables import Table, open_table
from ecmag.tables.cells import Column, as_texts
from ecmag.tables.columns import find_column
from ecmag.tables.writing import Destination, check_destination, write_table

if TYPE_CHECKING:
    from ecmag.inference.classifier import Classifier

    # A classifier, or a function that makes one given a sample of the comments.
    Model = Classifier | Callable[[list[str]], Classifier]

CHUNK_ROWS = 32_768
SAMPLE_SIZE = 1000
DECIMALS = 4


def score_file(
    classifier: "Model",
    source: str | os.PathLike[str],
    destination: Destination,
    *,
    text_column: str | None = None,
    by: str | None = None,
    verbatim: bool = False,
    progress: bool = False,
) -> Summary:
    """Copy a file to `destination` with each row's sentiment added. `classifier` may be a function of a sample."""
    with open_table(source, text_column=text_column) as table:
        return score_table(classifier, table, destination, by=by, verbatim=verbatim, progress=progress)


def score_table(
    classifier: "Model",
    table: Table,
    destination: Destination,
    *,
    by: str | None = None,
    verbatim: bool = False,
    progress: bool = False,
) -> Summary:
    """Write a table with each row's sentiment added; with no destination, as CSV to standard output."""
    text_index = table.text_index
    group_index = None if by is None else find_column(table.columns, by, flag="--by", file=table.name)
    check_destination(destination, table)
    # Reading is cheap beside scoring, so a first pass finds any faulty row before a model is even loaded.
    with _progress_bar("Reading", None, progress) as bar:
        rows, sample = _survey(table, bar)
    check_destination(destination, table, rows=rows)
    model = classifier(sample) if callable(classifier) else classifier
    summary = Summary(dict.fromkeys(model.labels, 0), None if group_index is None else table.columns[group_index])

    def scored_chunks(bar: tqdm) -> Iterator[list[Column]]:
        for chunk in table.chunks(size=CHUNK_ROWS):
            scores = _score(model, table.texts(chunk, text_index))
            summary.add(scores[0], None if group_index is None else as_texts(chunk.columns[group_index]))
            yield chunk.columns + scores
            bar.update(len(chunk.numbers))

    with _progress_bar("Scoring", rows, progress) as bar:
        added = _added_columns(table.columns, model.labels)
        write_table(destination, table, added, scored_chunks(bar), verbatim=verbatim)
    return summary


def _survey(table: Table, bar: tqdm) -> tuple[int, list[str]]:
    """Count the rows, and draw a fair sample of their comments: the same one on every run."""
    rows, draw = 0, random.Random(0).random

    def comments() -> Iterator[str]:
        nonlocal rows
        for chunk in table.chunks():
            yield from filter(str.strip, table.texts(chunk, table.text_index))
            rows += len(chunk.numbers)
            bar.update(len(chunk.numbers))

    sample = heapq.nsmallest(SAMPLE_SIZE, comments(), key=lambda _: draw())
    return rows, sample


def _score(classifier: "Classifier", texts: Sequence[str]) -> list[Column]:
    """The columns of sentiment, confidence and probabilities, which stay empty where there is no text."""
    has_text = [bool(text.strip()) for text in texts]
    probabilities = classifier.predict_proba(list(compress(texts, has_text)))
    figures = np.column_stack([probabilities.max(1), probabilities]).astype(np.float64).round(DECIMALS)
    cells = np.full((2 + len(classifier.labels), len(texts)), None)
    cells[0, has_text] = np.array(classifier.labels, object)[probabilities.argmax(1)]
    cells[1:, has_text] = figures.T
    return cells.tolist()


def _added_columns(columns: Sequence[str], labels: Sequence[str]) -> dict[str, type]:
    added = {"sentiment": str, "confidence": float, **{f"p_{label}": float for label in labels}}
    taken = {column.strip().casefold() for column in columns}
    while any(name.casefold() in taken for name in added):
        added = {f"ecmag_{name}": kind for name, kind in added.items()}
    return added


def _progress_bar(description: str, total: int | None, shown: bool) -> tqdm:
    # disable=None shows it on a terminal only.
    disable = None if shown else True
    return tqdm(desc=description, total=total, unit=" rows", unit_scale=True, delay=2, leave=False, disable=disable)
