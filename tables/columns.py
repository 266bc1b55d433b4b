"""Columns: their usual names, and finding the one that is meant."""

import re
from collections.abc import Collection, Sequence

from ecmag.errors import ECMAGError

TEXT_NAMES = frozenset({
    "text", "texts", "comment", "comments", "commenttext", "commentbody", "textoriginal", "textdisplay",
    "body", "content", "message", "review", "reviews", "reviewtext", "sentence", "sentences",
    "tweet", "tweets", "tweettext", "fulltext", "feedback", "கருத்து", "கருத்துகள்", "കമന്റ്", "ಕಾಮೆಂಟ್",
})  # fmt: skip
LABEL_NAMES = frozenset({"label", "labels", "category", "sentiment", "sentimentlabel", "class", "polarity", "target"})


def fold(name: str) -> str:
    """A name without its letter case and word breaks."""
    return re.sub(r"[\s_\ufeff-]+", "", name.casefold())


def has_usual_name(column: str, names: Collection[str]) -> bool:
    """Whether a column, perhaps flattened as in `snippet.textOriginal`, has one of these names."""
    return fold(column if " " in column else column.rpartition(".")[2]) in names


def is_position(column: str | None) -> bool:
    """Whether a column is given by its number."""
    return column is not None and column.isdecimal()


def find_column(columns: Sequence[str], asked: str | None, *, usual: Collection[str] = (), flag: str, file: str) -> int:
    """The index of the column that was asked for, by name or number, or else of the one with a usual name."""
    places = range(len(columns))
    if asked is None:
        found = [place for place in places if has_usual_name(columns[place], usual)]
        if any(has_usual_name(columns[place], {"textoriginal"}) for place in found):
            # YouTube's API gives each comment twice: as written and as HTML.
            found = [place for place in found if not has_usual_name(columns[place], {"textdisplay"})]
    elif is_position(asked):
        found = [place for place in places if place + 1 == int(asked)]
    else:
        found = [place for place in places if columns[place] == asked]
        found = found or [place for place in places if fold(columns[place]) == fold(asked)]
    if len(found) == 1:
        return found[0]
    if found:
        problem = f"more than one column could be meant ({_list(columns, found)})"
    else:
        problem = "no column has a usual name" if asked is None else f"there is no column {asked!r}"
    raise ECMAGError(f"{file}: {problem}. Choose with {flag}, by name or number, from: {_list(columns, places)}.")


def distinct_names(columns: Sequence[str]) -> list[str]:
    """Names for formats that look a cell up by name, where a repeated name would hide a column."""
    names: dict[str, None] = {}
    given = set(columns)
    for number, column in enumerate(columns, 1):
        name = column
        while not name or name in names or (name != column and name in given):
            name = f"{name or 'column'}_{number}"
        names[name] = None
    return list(names)


def _list(columns: Sequence[str], places: Sequence[int]) -> str:
    shown = ", ".join(f"{place + 1} {columns[place][:40]!r}" for place in places[:50])
    return shown + (", ..." if len(places) > 50 else "")
