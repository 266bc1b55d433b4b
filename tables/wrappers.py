"""Telling a JSON record from a wrapper around a list of them. It is decided once, for the whole file."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from ecmag.tables.cells import kind_of
from ecmag.tables.columns import OUTER, TEXT_NAMES, fold, has_usual_name, hints_at_text, is_detail
from ecmag.tables.data_frames import data_frame_rows
from ecmag.tables.exports import MORE_PAGES, Export, Record, Tally, with_context
from ecmag.tables.notices import NoCommentsError, UnclearError, quoted
from ecmag.tables.source import Source

LIST_KEYS = frozenset({"items", "data", "results", "records", "rows"})
_STATUS_KEYS = {"status", "code", "success", "error"}
_ENVELOPE_KEYS = _STATUS_KEYS | {"data", "result", "results"}
_SAMPLE = 200
_DEEPEST = 6
_EMPTY = ("left_out", "records with no comments in their list: {:,}.")

Path = tuple[str, ...]


def find_wrapper(values: Sequence[Any], source: Source) -> Export:
    """How to get at the records in these values. Most often they are the records."""
    asked = source.options.text_column
    if len(values) == 1 and isinstance(values[0], dict) and data_frame_rows(values[0], asked):
        return Export("pandas' JSON", lambda value, _: iter(data_frame_rows(value, asked)))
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
    lists: dict[str, tuple[Path, list[Any]]] = {}
    own: dict[str, list[Any]] = {}
    for path, cell in (leaf for value in values[:_SAMPLE] if isinstance(value, dict) for leaf in _leaves(value)):
        if isinstance(cell, list):
            lists.setdefault(".".join(path), (path, []))[1].extend(cell[:_SAMPLE])
        else:
            own.setdefault(".".join(path), []).append(cell)
    if spelt := [path for name, (path, _) in lists.items() if f"{asked}.".startswith(f"{name}.")]:
        return spelt[0]

    has_id = "id" in own and _ENVELOPE_KEYS.isdisjoint([*own, *lists])  # an answer's id is its request's
    texts = _own_texts(own, asked, has_id=has_id)
    if texts and asked and not asked.isdecimal() and len(values) > 1:
        return None
    holding = [name for name, (_, items) in lists.items() if any(_has_text(item, asked) for item in items)]
    usual = [name for name in holding or lists if has_usual_name(name, TEXT_NAMES | LIST_KEYS)]
    of_records = [name for name, (_, items) in lists.items() if len(values) == 1 and dict in map(type, items)]
    found = usual or holding or of_records
    is_bare_answer = "message" in own and "id" not in own and own.keys() & _STATUS_KEYS and not (texts or found)
    if len(values) == 1 and (is_bare_answer or "error.code" in own):
        raise NoCommentsError(f"{source.name} holds no comments, only a server's answer: {values[0]!r:.200}")
    if not found or _are_comments(texts, found, is_one=len(values) == 1, has_id=has_id, holds=bool(holding)):
        for name in holding if not asked else ():
            advice = f"--text-column {name}.KEY reads them, with their own key for KEY."
            source.log.add("left_out", f"{quoted([name])} holds more texts, which get no label.", advice)
        return None
    rivals = [name for name in texts if len(set(own[name])) > 1 and not has_usual_name(found[0])]
    if len(found) > 1 or rivals:
        choices = [*rivals, *(f"{name}.text" for name in found)]
        problem = f"{source.name}: the comments could be in any of {quoted([*rivals, *found])}."
        raise UnclearError(problem, f"Give their path, as in --text-column {choices[0]}.", "text_column", choices)
    if others := [name for name, (_, items) in lists.items() if items and name != found[0]]:
        source.log.add("left_out", f"left out {quoted(others)}, beside the comments.")
    return lists[found[0]][0]


def _own_texts(own: dict[str, list[Any]], asked: str | None, *, has_id: bool) -> list[str]:
    """The fields that could be a record's comment. An API's "message" is the same on every page, and has no id."""
    names = []
    for name, cells in own.items():
        kinds = {kind_of(cell) for cell in cells if type(cell) is str}
        is_text = bool(kinds) if has_usual_name(name) else "words" in kinds and not is_detail(name)
        is_status = has_usual_name(name, {"message", "msg"}) and len(set(cells)) == 1 and not has_id
        if (fold(name) == fold(asked) if asked and not asked.isdecimal() else is_text) and not is_status:
            names.append(name)
    return names


def _are_comments(texts: list[str], lists: list[str], *, is_one: bool, has_id: bool, holds: bool) -> bool:
    """Whether records with these texts and lists are comments. `holds` says that the lists have texts in them too."""
    is_named = any(map(hints_at_text, texts))
    if any(map(has_usual_name, lists)):  # one record with "comments" is a post; many are comments with replies
        return is_named and not is_one
    if holds:
        return is_named and (has_id or not is_one or "replies" in lists)
    return is_named or (bool(texts) and (has_id or not is_one))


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
    context = {(OUTER + name if hints_at_text(name) else name): cell for name, cell in fields.items()}
    for item in items:
        for record in _unwrap(paths[1:], item, tally):
            yield with_context(record, context) if isinstance(record, dict) else record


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
