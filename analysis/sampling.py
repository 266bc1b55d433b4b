"""Choosing rows for a person to label."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ecmag.analysis.scoring import scored_columns
from ecmag.errors import ECMAGError
from ecmag.inference.scoring_files import CHUNK_ROWS
from ecmag.tables import Notice, Table
from ecmag.tables.labels import LABELS
from ecmag.tables.notices import plural
from ecmag.tables.writing import Destination, check_destination, write_table

# Gives each of some comments a number. The rows with the highest are chosen.
Merit = Callable[[Sequence[str]], np.ndarray]


def at_random(seed: int) -> Merit:
    """Every comment has the same chance."""
    generator = np.random.default_rng(seed)
    return lambda comments: generator.random(len(comments))


def write_sample(
    table: Table, destination: Destination, count: int, merit: Merit, *, force: bool = False
) -> list[Notice]:
    """Write the best `count` rows with an empty column of labels, and without scores, which would sway a labeller."""
    check_destination(destination, table, force=force)
    rows = choose_rows(table, count, merit)
    scores = set(scored_columns(table.columns).values())
    kept = [place for place in range(len(table.columns)) if place not in scores]
    names, label = [table.columns[place] for place in kept], "label"
    while label in (name.strip().casefold() for name in names):
        label = f"ecmag_{label}"
    columns = [[row[place] for row in rows] for place in kept]
    shape = Table(table.log, table.format, names, list, inputs=table.inputs, rows=len(rows))
    written = write_table(destination, shape, {label: str}, [[*columns, [None] * len(rows)]])
    advice = f"Chose {plural(len(rows), 'row')}. Fill in {label!r} with one of: {', '.join(LABELS)}."
    return [*table.notices, *written, Notice("read", advice)]


def choose_rows(table: Table, count: int, merit: Merit) -> list[list[Any]]:
    """The cells of the `count` rows of most merit, best first, among those with text."""
    if count < 1:
        raise ECMAGError(f"Expected to choose 1 row or more, got {count}.")
    rows: list[list[Any]] = []
    merits = np.zeros(0)
    for chunk in table.chunks(size=CHUNK_ROWS):
        comments = table.comments(chunk)
        places = [place for place, comment in enumerate(comments) if comment.strip()]
        merits = np.concatenate([merits, merit([comments[place] for place in places])])
        best = np.argsort(-merits, kind="stable")[:count]
        rows = [
            rows[at] if at < len(rows) else [cells[places[at - len(rows)]] for cells in chunk.columns] for at in best
        ]
        merits = merits[best]
    if not rows:
        raise ECMAGError(f"{table.name} has no comments in {table.fields[table.text_index]!r}.")
    return rows
