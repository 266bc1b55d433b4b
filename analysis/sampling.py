"""Choosing rows for a person to label."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ecmag.analysis.copies import fingerprints
from ecmag.analysis.scoring import scored_columns
from ecmag.errors import ECMAGError
from ecmag.inference.classifier import Classifier
from ecmag.inference.progress import show_progress
from ecmag.inference.scoring_files import CHUNK_ROWS
from ecmag.tables import Notice, Table
from ecmag.tables.columns import LABEL_NAMES, has_usual_name
from ecmag.tables.labels import LABELS
from ecmag.tables.notices import plural
from ecmag.tables.writing import Destination, check_destination, write_table

# Gives each of some comments a number. The rows with the highest are chosen.
Merit = Callable[[Sequence[str]], np.ndarray]


class Row(NamedTuple):
    """A row that has been chosen so far."""

    merit: float
    comment: str
    cells: list[Any]


def at_random(seed: int) -> Merit:
    """Every comment has the same chance."""
    generator = np.random.default_rng(seed)
    return lambda comments: generator.random(len(comments))


def by_doubt(classifier: Classifier) -> Merit:
    """A comment is worth most where the model's two likeliest labels are closest."""

    def merit(comments: Sequence[str]) -> np.ndarray:
        runner_up, best = np.sort(classifier.predict_proba(comments))[:, -2:].T
        return runner_up - best

    return merit


def write_sample(
    table: Table,
    destination: Destination,
    count: int,
    merit: Merit,
    *,
    guesser: Classifier | None = None,
    force: bool = False,
) -> list[Notice]:
    """Write the best `count` rows with a column of labels, and without scores, which would sway a labeller.

    The column is empty unless there is a `guesser`. Rows for teaching that model hold no comment twice.
    """
    check_destination(destination, table, force=force)
    chosen = choose_rows(table, count, merit, distinct=guesser is not None)
    scores = set(scored_columns(table.columns).values())
    kept = [place for place in range(len(table.columns)) if place not in scores]
    names = [table.columns[place] for place in kept]
    label = "ecmag_label" if any(has_usual_name(name, LABEL_NAMES) for name in names) else "label"
    while label in (name.strip().casefold() for name in names):
        label = f"ecmag_{label}"

    if guesser:
        labels: list[Any] = [answer.label for answer in guesser.predict(row.comment for row in chosen)]
        advice = (
            f"{label!r} holds the model's guesses, many of them wrong. Correct each to one of: "
            f"{', '.join(guesser.labels)}. Empty it in rows that you do not check, then give the file to `ecmag train`."
        )
    else:
        labels, advice = [None] * len(chosen), f"Fill in {label!r} with one of: {', '.join(LABELS)}."
    columns = [[row.cells[place] for row in chosen] for place in kept]
    schema = table.schema and table.schema.empty_table().select(kept).schema
    rows = list(enumerate(zip(*columns, strict=True), 1))
    shape = Table(table.log, table.format, names, rows.copy, schema=schema, inputs=table.inputs, rows=len(rows))
    written = write_table(destination, shape, {label: str}, [[*columns, labels]])
    return [*table.notices, *written, Notice("read", f"Chose {plural(len(chosen), 'row')}. {advice}")]


def choose_rows(table: Table, count: int, merit: Merit, *, distinct: bool = False) -> list[Row]:
    """The `count` rows of most merit, best first, among those with text."""
    if count < 1:
        raise ECMAGError(f"Expected to choose 1 row or more, got {count}.")
    rows: list[Row] = []
    for chunk in show_progress(table.chunks(size=CHUNK_ROWS), table.rows):
        comments = table.comments(chunk)
        places = [place for place, comment in enumerate(comments) if comment.strip()]
        merits = merit([comments[place] for place in places]).tolist()
        to_beat = rows[-1].merit if len(rows) == count else -np.inf
        rows += [
            Row(worth, comments[place], [cells[place] for cells in chunk.columns])
            for place, worth in zip(places, merits, strict=True)
            if worth > to_beat
        ]
        rows.sort(key=lambda row: -row.merit)
        if distinct:
            _, firsts = np.unique(fingerprints(row.comment for row in rows), return_index=True)
            rows = [rows[place] for place in sorted(firsts)]
        del rows[count:]
    if not rows:
        raise ECMAGError(f"{table.name} has no comments in {table.fields[table.text_index]!r}.")
    return rows
