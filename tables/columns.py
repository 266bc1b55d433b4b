"""Columns: their usual names, and finding the one that is meant."""

import re
from collections.abc import Collection, Sequence

from ecmag.tables.cells import kind_of
from ecmag.tables.notices import UnclearError, quoted

TEXT_NAMES = frozenset({
    "text", "texts", "comment", "comments", "commenttext", "commentbody", "textoriginal", "textdisplay",
    "body", "content", "message", "review", "reviews", "reviewtext", "sentence", "sentences",
    "tweet", "tweets", "tweettext", "fulltext", "feedback", "கருத்து", "கருத்துகள்", "കമന്റ്", "ಕಾಮೆಂಟ್", "వ్యాఖ్య",
})  # fmt: skip
LABEL_NAMES = frozenset({"label", "labels", "category", "sentiment", "sentimentlabel", "class", "polarity", "target"})
# Words that hint at a column of comments, as in "Your opinion" or "comment_raw".
TEXT_WORDS = TEXT_NAMES | {"opinion", "remark", "remarks", "response", "answer", "suggestion", "suggestions", "karuthu"}
# Words that end the name of a column that says something about a comment.
DETAIL_WORDS = LABEL_NAMES | {
    "id", "cid", "no", "name", "username", "author", "user", "sender", "owner", "reviewer", "customer", "email",
    "date", "time", "timestamp", "at", "likes", "votes", "count", "rating", "stars", "score", "url", "link", "video",
    "title", "channel", "product", "source", "language", "type", "kind", "status", "city", "location", "file", "group",
}  # fmt: skip
# What a wrapper says of all its comments gets this prefix where it could be taken for a comment's own.
OUTER = "outer_"
_MOST_LISTED = 50


def fold(name: str) -> str:
    """A name without its letter case, quotes and word breaks."""
    return re.sub(r'[\s_\ufeff"-]+', "", name.casefold())


def has_usual_name(column: str, names: Collection[str] = TEXT_NAMES) -> bool:
    """Whether a column, perhaps flattened as in `snippet.textOriginal`, has one of these names."""
    return fold(column if " " in column else column.rpartition(".")[2]) in names


def is_detail(column: str) -> bool:
    """Whether a name is like "id", "Customer name" or "publishedAt". A question or a sentence is not."""
    words = _words(column)
    return 0 < len(words) <= 3 and words[-1] in DETAIL_WORDS and not column.endswith("?")


def hints_at_text(column: str) -> bool:
    """Whether a name has a word for comments in it."""
    words = _words(column if " " in column else column.rpartition(".")[2])
    return has_usual_name(column) or (not TEXT_WORDS.isdisjoint(words) and not is_detail(column))


def is_text_name(cell: str) -> bool:
    """Whether a cell is a name such as "opinion", "Your feedback" or "comment_raw". "First comment" is a comment."""
    name = cell.strip().casefold().removeprefix("your ")
    return has_usual_name(name, TEXT_WORDS) or (re.fullmatch(r"\w+", name) is not None and hints_at_text(cell))


def find_name(names: Sequence[str], asked: str) -> list[int]:
    """The places of what a user means by a name, as it is or in another case, or else by a number from 1."""
    exact = [place for place, name in enumerate(names) if name == asked]
    folded = [place for place, name in enumerate(names) if fold(name) == fold(asked)]
    return exact or folded or [place for place in range(len(names)) if str(place + 1) == asked]


def find_column(columns: Sequence[str], asked: str | None, *, usual: Collection[str] = (), flag: str, file: str) -> int:
    """The index of the column that was asked for, by name, number or path, or else of the one with a usual name."""
    if asked is None:
        found = [place for place, column in enumerate(columns) if has_usual_name(column, usual)]
        return _the_one(columns, found, "no column has a usual name", flag=flag, file=file)
    if asked.isdecimal() and 0 < int(asked) <= len(columns):  # pandas may have numbered them from 0
        return int(asked) - 1
    return _the_one(columns, find_name(columns, asked), f"there is no column {asked!r}", flag=flag, file=file)


def guess_text_column(names: Sequence[str], samples: Sequence[Sequence[str]], *, file: str) -> tuple[int, list[int]]:
    """The column of comments, by its name or else as the only one of free text; and the other likely ones."""
    if len(names) == 1:
        return 0, []
    # YouTube's API gives each comment twice: as written and as HTML.
    twins = {"textdisplay"} if any(has_usual_name(name, {"textoriginal"}) for name in names) else set()
    own = [place for place, name in enumerate(names) if not (name.startswith(OUTER) or has_usual_name(name, twins))]
    kinds = {place: [kind for cell in samples[place] if (kind := kind_of(cell)) != "missing"] for place in own}
    usual = [place for place in own if has_usual_name(names[place])]
    named = [place for place in usual if set(kinds[place]) != {"figure"}]  # "comments" often holds their number
    worded = [
        place for place in own if 2 * kinds[place].count("words") > len(kinds[place]) and not is_detail(names[place])
    ]
    hinted = [place for place in worded if hints_at_text(names[place])]
    prose = [place for place in worded if _is_prose(samples[place])]
    varied = [place for place in hinted if len(set(samples[place])) > 1 or not prose]  # not "checked" on each row
    found = named or varied or prose or worded or usual
    chosen = _the_one(names, found, "no column holds free text", flag="--text-column", file=file)
    return chosen, sorted({*hinted, *(prose if named or hinted else worded)} - {chosen})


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


def _the_one(columns: Sequence[str], found: Sequence[int], problem: str, *, flag: str, file: str) -> int:
    """The only column that was found, or else a question."""
    if len(found) == 1:
        return found[0]
    if found:
        problem = f"more than one column could be meant ({quoted([columns[place] for place in found])})"
    listed = ", ".join(f"{number} {name[:40]!r}" for number, name in enumerate(columns[:_MOST_LISTED], 1))
    advice = f"Choose with {flag}, by name or number, from: {listed}{', ...' * (len(columns) > _MOST_LISTED)}."
    raise UnclearError(f"{file}: {problem}.", advice, flag.lstrip("-").replace("-", "_"), columns)


def _words(name: str) -> list[str]:
    return re.findall(r"[^\s_.:/()?\"-]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def _is_prose(cells: Sequence[str]) -> bool:
    """Whether many cells have several words, and they are not the few choices of a form."""
    filled = [cell.strip() for cell in cells if cell.strip()]
    is_varied = len(set(filled)) > max(len(filled) // 10, len(filled) > 1)
    return is_varied and 3 * sum(" " in cell for cell in filled) >= len(filled)
