"""Telling a JSON record from a wrapper around a list of them. It is decided once, for the whole file."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from ecmag.tables.cells import kind_of
from ecmag.tables.columns import OUTER, fold, has_usual_name, hints_at_text, is_detail
from ecmag.tables.exports import MORE_PAGES, Export, Tally, with_context
from ecmag.tables.nesting import DEEPEST, Keys, dig, gather, leaves
from ecmag.tables.notices import NoCommentsError, UnclearError, quoted
from ecmag.tables.source import Source
from ecmag.tables.table import SAMPLE_ROWS

LIST_KEYS = frozenset({"items", "data", "results", "records", "rows"})
_ANSWER_KEYS = ("message", "msg", "response")
_STATUS_KEYS = {"status", "code", "success", "error"}
_EMPTY = ("left_out", "records with no comments in their list: {:,}.")


class Place(NamedTuple):
    """Where a file has strings: the lists that lead there, the keys within the last one's items, and what is there."""

    lists: tuple[Keys, ...]
    keys: Keys
    strings: set[str]

    @property
    def path(self) -> str:
        """As a user gives it."""
        return ".".join(sum(self.lists, ()) + self.keys)

    @property
    def list_name(self) -> str:
        """The key of the innermost list."""
        return self.lists[-1][-1] if self.lists else ""


def find_wrapper(values: Sequence[Any], source: Source) -> Export:
    """How to get at the records in these values. Most often they are the records."""
    first = values[0] if values and isinstance(values[0], dict) else {}
    places = sorted(_places(values), key=lambda place: len(place.keys))
    meant = _asked_for(places, source.options.text_column)
    if len(values) == 1 or "id" not in first:  # an API says the same of itself on every page; records have ids
        places = [place for place in places if place.path not in _ANSWER_KEYS or len(place.strings) > 1]
    likely = meant or _likely(places)
    is_answer = first.keys() & {"comments", *LIST_KEYS} or (first.keys() & _STATUS_KEYS and "id" not in first)
    if len(values) == 1 and (dig(first, ("error", "code")) or (is_answer and not likely)):
        raise NoCommentsError(f"{source.name} holds no comments, only a server's answer: {first!r:.200}")
    if not likely or not (chosen := _choose(likely, [] if meant else places, source)).lists:
        return Export()
    name, column = quoted([".".join(sum(chosen.lists, ()))]), ".".join(chosen.keys) or "text"
    return Export(f"JSON, under {name}", partial(_unwrap, chosen.lists), text_column=column if meant else None)


def _asked_for(places: list[Place], asked: str | None) -> list[Place]:
    """The place in a list that has this very path, or else those whose path ends so."""
    exact = [place for place in places if place.lists and place.path == asked]
    return exact or [place for place in places if asked and f".{fold(place.path)}".endswith(f".{fold(asked)}")]


def _choose(likely: list[Place], others: list[Place], source: Source) -> Place:
    """The outermost likely place. If another is as likely, or there are sentences outside its list, ask."""
    chosen, *rivals = _outermost(likely)
    if not has_usual_name(chosen.list_name):
        outside = [place for place in others if len(place.lists) < len(chosen.lists) and _is_worded(place)]
        rivals += [place for place in outside if sum(" " in text for text in place.strings) > 1]
    if rivals:
        choices = [place.path for place in (chosen, *rivals)]
        problem = f"{source.name}: the comments could be in any of {quoted(choices)}."
        raise UnclearError(problem, f"Give their path, as in --text-column {choices[0]}.", "text_column", choices)
    if unread := [place.path for place in likely if place.lists != chosen.lists[: len(place.lists)]]:
        source.log.add("left_out", f"more texts are in {quoted(unread)}, and get no label.", "--text-column chooses.")
    return chosen


def _places(values: Sequence[Any], lists: tuple[Keys, ...] = ()) -> Iterator[Place]:
    for keys, cells in gather(values[:SAMPLE_ROWS]).items():
        if strings := {cell for cell in cells if isinstance(cell, str)}:
            yield Place(lists, keys, strings)
        if keys and len(lists) < DEEPEST:
            yield from _places([item for cell in cells if isinstance(cell, list) for item in cell], (*lists, keys))


def _likely(places: list[Place]) -> list[Place]:
    """The places that are named as comments are. Failing that, those that hold words."""
    worded = list(filter(_is_worded, places))
    return (
        [place for place in places if has_usual_name(place.path) or (place in worded and hints_at_text(place.path))]
        or [place for place in worded if has_usual_name(place.list_name)]
        or [place for place in worded if place.keys or has_usual_name(place.list_name, LIST_KEYS)]
    )


def _is_worded(place: Place) -> bool:
    return "words" in map(kind_of, place.strings) and not is_detail(place.path.rpartition(".")[2])


def _outermost(places: list[Place]) -> list[Place]:
    """One place in each of the outermost lists. A lone text above others is a post's, unless they are its replies."""
    deepest = max((len(place.lists) for place in places if place.list_name != "replies"), default=0)
    places = [place for place in places if len(place.strings) > 1 or len(place.lists) >= deepest]
    depth = min(len(place.lists) for place in places)
    outermost: dict[tuple[Keys, ...], Place] = {}
    for place in places:
        if len(place.lists) == depth:
            outermost.setdefault(place.lists, place)
    return list(outermost.values())


def _unwrap(lists: tuple[Keys, ...], value: Any, tally: Tally) -> Iterator[Any]:
    """The records in a wrapper, each with what the wrapper says of them all."""
    if not lists:
        yield {"text": value} if isinstance(value, str) else value
        return
    items = found if isinstance(found := dig(value, lists[0]), list) else []
    tally[_EMPTY] += not items
    fields = {".".join(keys): cell for keys, cell in leaves(value) if keys != lists[0] and not isinstance(cell, list)}
    tally[MORE_PAGES] = bool(fields.get("nextPageToken") or fields.get("paging.next"))
    context = {(OUTER + name if hints_at_text(name) else name): cell for name, cell in fields.items()}
    for item in items:
        for record in _unwrap(lists[1:], item, tally):
            yield with_context(record, context) if isinstance(record, dict) else record
