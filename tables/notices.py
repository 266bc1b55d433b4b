"""What a reader tells its user. Only `advice` names flags, so that a page can leave it out."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ecmag.errors import ECMAGError

_PLACES_SHOWN = 3


class Notice(NamedTuple):
    """Something that was decided, left out, cut, repaired or guarded."""

    kind: str  # "read", "assumed", "left_out", "cut", "repaired", "guarded" or "suspect"
    message: str
    advice: str = ""

    def __str__(self) -> str:
        return f"{self.message} {self.advice}".strip()


class UnclearError(ECMAGError):
    """A question about a file. An answer goes in the keyword `option`, and is one of `choices` if there are any."""

    def __init__(self, message: str, advice: str, option: str, choices: Sequence[str] = ()) -> None:
        super().__init__(message, advice, option, choices)
        self.message, self.advice, self.option, self.choices = message, advice, option, list(choices)

    def __str__(self) -> str:
        return f"{self.message} {self.advice}"


class NoCommentsError(ECMAGError):
    """A file with nothing in it. Among several files, it is passed over."""


class Log:
    """One file's notices. Reading the file again adds none."""

    def __init__(self, name: str) -> None:
        self.name, self.unit = name, "line"
        self._places: dict[Notice, list[int]] = defaultdict(list)
        self._counts: Counter[Notice] = Counter()
        self._last: Counter[Notice] = Counter()

    def add(self, kind: str, message: str, advice: str = "") -> None:
        """Note something about the whole file."""
        self._places.setdefault(Notice(kind, message, advice), [])

    def add_row(self, number: int, kind: str, message: str) -> None:
        """Note something about a row. Rows must come in order."""
        notice = Notice(kind, message)
        if number > self._last[notice]:
            self._last[notice] = number
            self._counts[notice] += 1
            if self._counts[notice] <= _PLACES_SHOWN:
                self._places[notice].append(number)

    def error(self, number: int, problem: str) -> ECMAGError:
        """An error that says where in the file it is."""
        return ECMAGError(f"{self.name}, {self.unit} {number}: {problem}")

    def __iter__(self) -> Iterator[Notice]:
        for notice, places in self._places.items():
            count = self._counts[notice]
            where = f", {self.unit}{'s' * (count > 1)} {', '.join(map(str, places))}" if count else ""
            more = f", ... ({count:,} in all)" if count > len(places) else ""
            yield notice._replace(message=f"{self.name}{where}{more}: {notice.message}")


def plural(count: int, noun: str) -> str:
    """A count with its noun."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def quoted(names: Sequence[str], *, most: int = 5) -> str:
    """Names for a message, cut short if they are long or many."""
    return ", ".join(repr(name[:60]) for name in names[:most]) + (", ..." if len(names) > most else "")
