"""Scoring files of any size in flat memory: `score_file` takes paths, and `score_table` an open table."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, compress, islice
from typing import TYPE_CHECKING, Any

import numpy as np

from ecmag.inference.progress import show_progress
from ecmag.inference.summary import Summary
from ecmag.tables import Notice, Table, open_table
from ecmag.tables.cells import DECIMALS, Column, Sheets, as_texts
from ecmag.tables.notices import plural
from ecmag.tables.source import PathLike
from ecmag.tables.writing import Destination, check_destination, write_table

if TYPE_CHECKING:
    from ecmag.inference.classifier import Classifier

    # A classifier, or a function that loads one once the file has proved readable.
    Model = Classifier | Callable[[], Classifier]

CHUNK_ROWS = 32_768
CHUNKS_AHEAD = 4


def score_file(
    classifier: "Model",
    source: PathLike | Sequence[PathLike],
    destination: Destination,
    *,
    by: str | None = None,
    verbatim: bool = False,
    force: bool = False,
    progress: bool = False,
    **options: Any,
) -> Summary:
    """Copy a file, a folder or a list of them to `destination`, with scores added. `options` go to `open_table`."""
    with open_table(source, **options) as table:
        return score_table(classifier, table, destination, by=by, verbatim=verbatim, force=force, progress=progress)


def score_table(
    classifier: "Model",
    table: Table,
    destination: Destination,
    *,
    by: str | None = None,
    verbatim: bool = False,
    force: bool = False,
    progress: bool = False,
    sheets: Sheets | None = None,
) -> Summary:
    """Write a table with each row's scores added; with no destination, as CSV to standard output."""
    table.text_index  # noqa: B018  # any question about the column comes before the work
    group_index = None if by is None else table.find(by, flag="--by")
    check_destination(destination, table, force=force)
    # Reading ahead finds most files' faults before a model is loaded, without reading them twice.
    chunks = table.chunks(size=CHUNK_ROWS)
    chunks = chain(list(islice(chunks, CHUNKS_AHEAD)), chunks)
    model = classifier() if callable(classifier) else classifier
    summary = Summary(dict.fromkeys(model.labels, 0), None if group_index is None else table.fields[group_index])

    def scored_chunks() -> Iterator[list[Column]]:
        for chunk in show_progress(chunks, table.rows) if progress else chunks:
            scores, cut = score_comments(model, table.comments(chunk))
            summary.add(scores[0], None if group_index is None else as_texts(table.cells(chunk, group_index)))
            summary.cut += cut
            yield chunk.columns + scores

    added = added_columns(table.columns, model)
    written = write_table(destination, table, added, scored_chunks(), verbatim=verbatim, sheets=sheets)
    summary.notices = [*table.notices, *cut_notices(summary.cut), *written]
    return summary


def added_columns(columns: Sequence[str], classifier: "Classifier") -> dict[str, type]:
    """The names and types of the columns that scoring adds, renamed where they would clash with `columns`."""
    taken = {column.strip().casefold() for column in columns}
    scores = {"sentiment": str, "confidence": float, **{f"p_{label}": float for label in classifier.labels}}
    added: dict[str, type] = {}
    for group in (scores, {"language": str} if classifier.languages else {}):
        while any(name.casefold() in taken for name in group):
            group = {f"ecmag_{name}": kind for name, kind in group.items()}
        added |= group
    return added


def score_comments(classifier: "Classifier", comments: Sequence[str]) -> tuple[list[Column], int]:
    """The cells of `added_columns`, and how many comments were cut. With no text, a label is None and a figure NaN."""
    has_text = np.fromiter(map(bool, map(str.strip, comments)), bool, len(comments))
    scores = classifier.score(list(compress(comments, has_text.tolist())))
    names = np.full((2, len(comments)), None)
    names[0, has_text] = np.array(classifier.labels, object)[scores.probabilities.argmax(1)]
    names[1, has_text] = np.array(scores.languages, object)
    labels, languages = names.tolist()
    figures = np.full((1 + len(classifier.labels), len(comments)), np.nan)
    figures[1:, has_text] = scores.probabilities.T
    figures[0] = figures[1:].max(0)
    return [labels, *figures.round(DECIMALS), *([languages] if classifier.languages else [])], int(scores.cut.sum())


def cut_notices(count: int) -> list[Notice]:
    """What to say of comments that were too long for the model."""
    return [Notice("cut", f"The model cut {plural(count, 'comment')}, and read only the start.")] if count else []
