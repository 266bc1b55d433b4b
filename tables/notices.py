"""What a reader tells its user. Only `advice` names flags, so that a page can leave it out."""

from array import array
from collections import defaultdict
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
        self._rows: dict[Notice, array[int]] = defaultdict(lambda: array("I"))

    def add(self, kind: str, message: str, advice: str = "") -> None:
        """Note something about the whole file."""
        self._rows.setdefault(Notice(kind, message, advice), array("I"))

    def add_row(self, number: int, kind: str, message: str) -> None:
        """Note something about a row. Rows must come in order."""
        numbers = self._rows[Notice(kind, message)]
        if not numbers or number > numbers[-1]:
            numbers.append(number)

    def error(self, number: int, problem: str) -> ECMAGError:
        """An error that says where in the file it is."""
        return ECMAGError(f"{self.name}, {self.unit} {number}: {problem}")

    def __iter__(self) -> Iterator[Notice]:
        for notice, numbers in self._rows.items():
            first = ", ".join(map(str, numbers[:_PLACES_SHOWN]))
            where = f", {self.unit}{'s' * (len(numbers) > 1)} {first}" if numbers else ""
            more = f", ... ({len(numbers):,} in all)" if len(numbers) > _PLACES_SHOWN else ""
            yield notice._replace(message=f"{self.name}{where}{more}: {notice.message}")


def plural(count: int, noun: str) -> str:
    """A count with its noun."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def quoted(names: Sequence[str], *, most: int = 5) -> str:
    """Names for a message, cut short if they are long or many."""
    return ", ".join(repr(name[:60]) for name in names[:most]) + (", ..." if len(names) > most else "")
