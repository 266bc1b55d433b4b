"""The shapes in which pandas writes a table as JSON, other than a list of records."""

from collections.abc import Sequence
from typing import Any

from ecmag.tables.columns import hints_at_text
from ecmag.tables.exports import Export, Record, with_context

Frame = tuple[Sequence[Any], list[Record]]  # an index, and its rows


def find_data_frame(values: Sequence[Any], asked: str | None) -> Export | None:
    """A file's only value, if it is a table as pandas writes one. Its index is kept unless it only counts the rows."""
    if len(values) != 1 or not isinstance(value := values[0], dict):
        return None
    index, rows = _split_frame(value) or _nested_frame(value, asked) or ([], [])
    if list(map(str, index)) != list(map(str, range(len(rows)))):
        rows = [with_context(row, {"index": key}) for key, row in zip(index, rows, strict=True)]
    return Export("pandas' JSON", lambda *_: iter(rows)) if rows else None


def _split_frame(value: Record) -> Frame | None:
    match value:
        case {"columns": [*names], "data": [*rows]} if all(
            type(row) is list and len(row) == len(names) for row in rows
        ):
            has_index = isinstance(value.get("index"), list) and len(value["index"]) == len(rows)
            records = [dict(zip(map(str, names), row, strict=True)) for row in rows]
            return value["index"] if has_index else range(len(rows)), records
    return None


def _nested_frame(value: Record, asked: str | None) -> Frame | None:
    """A table that is kept by row and then column, or by column and then row."""
    kinds = set(map(type, value.values()))
    if kinds not in ({dict}, {list}):
        return None
    parts: list[Any] = [dict(enumerate(part)) if isinstance(part, list) else part for part in value.values()]
    if kinds == {dict} and all(any(key == asked or hints_at_text(key) for key in part) for part in parts):
        return (list(value), parts) if len(parts) > 1 else None
    is_even = all(part.keys() == parts[0].keys() for part in parts)
    is_flat = not any(isinstance(cell, dict | list) for part in parts for cell in part.values())
    if is_even and is_flat:
        return list(parts[0]), [dict(zip(value, (part[key] for part in parts), strict=True)) for key in parts[0]]
    return None
