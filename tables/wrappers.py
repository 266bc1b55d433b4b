"""Telling a JSON record from a wrapper around a list of them. It is decided once, for the whole file."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from ecmag.tables.cells import kind_of
from ecmag.tables.columns import OUTER, fold, has_usual_name, hints_at_text, is_detail
from ecmag.tables.exports import MORE_PAGES, Export, Record, Tally, with_context
from ecmag.tables.notices import UnclearError, quoted
from ecmag.tables.source import Source

LIST_KEYS = ("comments", "items", "data", "results", "records", "rows")
_SAMPLE = 200
_DEEPEST = 6
_EMPTY = ("left_out", "records with no comments in their list")

Path = tuple[str, ...]


def find_wrapper(values: Sequence[Any], source: Source) -> Export:
    """How to get at the records in these values. Most often they are the records."""
    asked = source.options.text_column
    if len(values) == 1 and isinstance(values[0], dict) and _data_frame(values[0], asked):
        return Export("pandas' JSON", lambda value, _: iter(_data_frame(value, asked)))
    paths: list[Path] = []
    while len(paths) < _DEEPEST and (path := _list_path(values, asked, source)):
        paths.append(path)
        values = [item for value in values[:_SAMPLE] for item in _at(value, path) or ()]
        dotted = ".".join(path)
        asked = "text" if asked == dotted else asked and asked.removeprefix(dotted + ".")
    if not paths:
        return Export()
    return Export(f"JSON, under {quoted(['.'.join(sum(paths, ()))])}", partial(_unwrap, paths), text_column=asked)


def _list_path(values: Sequence[Any], asked: str | None, source: Source) -> Path | None:
    """The keys that lead to the list of comments, unless the values are comments themselves."""
    records = [value for value in values[:_SAMPLE] if isinstance(value, dict)]
    lists: dict[Path, list[Any]] = {}
    own: dict[str, list[str]] = {}
    for path, cell in (leaf for record in records for leaf in _leaves(record)):
        if isinstance(cell, list):
            lists.setdefault(path, []).extend(cell[:_SAMPLE])
        elif isinstance(cell, str):
            own.setdefault(".".join(path), []).append(cell)
    if spelt := [path for path in lists if f"{asked}.".startswith(".".join(path) + ".")]:
        return spelt[0]
    holding = [path for path, items in lists.items() if any(_has_text(item, asked) for item in items)]
    usual = [path for path in holding or lists if path[-1] in LIST_KEYS or has_usual_name(path[-1])]
    found = usual or holding
    if not found or _are_comments(own, asked, are_many=len(values) > 1, found=found, is_plain=bool(holding)):
        for name in (".".join(path) for path in holding if not asked):
            advice = f"--text-column {name}.KEY reads them, with their own key for KEY."
            source.log.add("left_out", f"{quoted([name])} holds more texts, which get no label.", advice)
        return None
    if len(found) > 1:
        names = [".".join(path) for path in found]
        advice = f"Give the path to the comments, as in --text-column {names[0]}.text."
        problem = f"{source.name}: more than one list could hold the comments ({quoted(names)})."
        raise UnclearError(problem, advice, "text_column", [f"{name}.text" for name in names])
    if others := [".".join(path) for path, items in lists.items() if items and path != found[0]]:
        source.log.add("left_out", f"left out {quoted(others)}, which is beside the comments.")
    return found[0]


def _are_comments(
    own: dict[str, list[str]], asked: str | None, *, are_many: bool, found: list[Path], is_plain: bool
) -> bool:
    """Whether records with these strings and a list are comments. `is_plain` says that the list holds texts too."""
    if asked and not asked.isdecimal():
        return fold(asked) in map(fold, own) and not (is_plain and (asked == "message" or not are_many))
    if is_plain:
        # An API's "message" is the same on every page. One record is a post with its comments.
        texts = [name for name in own if hints_at_text(name) and (name != "message" or len(set(own[name])) > 2)]
        return bool(texts) and (are_many or not any(has_usual_name(path[-1]) or path[-1] == "data" for path in found))
    worded = [name for name in own if not is_detail(name) and "words" in map(kind_of, own[name])]
    if are_many and not any(has_usual_name(path[-1]) for path in found):
        return any(len(set(own[name])) > 1 or name != "message" for name in worded)
    return any(hints_at_text(name) and name != "message" for name in worded)


def _has_text(item: Any, asked: str | None, depth: int = 0) -> bool:
    """Whether the column of comments is somewhere in a list's item."""
    for path, cell in _leaves(item) if isinstance(item, dict) and depth < _DEEPEST else ():
        name = ".".join(path)
        if isinstance(cell, str) and (fold(name) == fold(asked) if asked else hints_at_text(path[-1])):
            return True
        if isinstance(cell, list) and any(_has_text(inner, asked, depth + 1) for inner in cell[:_SAMPLE]):
            return True
    return False


def _unwrap(paths: list[Path], value: Any, tally: Tally) -> Iterator[Any]:
    """The records in a wrapper, each with what the wrapper says of them all."""
    if not paths:
        yield {"text": value} if isinstance(value, str) else value
        return
    items = _at(value, paths[0]) or ()
    tally[_EMPTY] += not items
    fields = {".".join(path): cell for path, cell in _leaves(value) if not isinstance(cell, list)}
    fields.pop(".".join(paths[0]), None)
    tally[MORE_PAGES] = bool(fields.get("nextPageToken") or fields.get("paging.next"))
    context = {(name if is_detail(name) else OUTER + name): cell for name, cell in fields.items()}
    for item in items:
        for record in _unwrap(paths[1:], item, tally):
            yield with_context(record, context) if isinstance(record, dict) else record


def _data_frame(value: Record, asked: str | None) -> list[Record]:
    """The rows of a table that is kept by column or by index, as pandas writes it; none if it is anything else."""
    if value.keys() - {"index"} == {"columns", "data"}:
        return [dict(zip(map(str, value["columns"]), row, strict=False)) for row in value["data"]]
    parts = list(value.values())
    if len(kinds := set(map(type, parts))) != 1 or not kinds <= {dict, list}:
        return []
    parts = [dict(enumerate(part)) if isinstance(part, list) else part for part in parts]
    if kinds == {dict} and len(parts) > 1 and all(_has_text(part, asked) for part in parts[:_SAMPLE]):
        return [with_context(part, {"index": key}) for key, part in value.items()]
    is_even = all(part.keys() == parts[0].keys() for part in parts)
    is_flat = not any(isinstance(cell, dict | list) for part in parts for cell in part.values())
    if is_even and is_flat and not _has_text(parts[0] if kinds == {dict} else {}, asked):
        return [dict(zip(value, (part[key] for part in parts), strict=True)) for key in parts[0]]
    return []


def _leaves(record: Record, above: Path = ()) -> Iterator[tuple[Path, Any]]:
    for key, cell in record.items():
        if isinstance(cell, dict) and len(above) < _DEEPEST:
            yield from _leaves(cell, (*above, key))
        else:
            yield (*above, key), cell


def _at(value: Any, path: Path) -> list[Any] | None:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, list) else None
