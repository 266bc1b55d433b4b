"""The one pass over a table, which leaves all that a report needs in a spool."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import compress

import numpy as np

from ecmag.analysis.copies import fingerprints
from ecmag.analysis.dates import Dates
from ecmag.analysis.numbers import read_numbers
from ecmag.analysis.scoring import Scorer
from ecmag.analysis.shares import Shares, estimate_shares
from ecmag.analysis.spool import Spool
from ecmag.errors import ECMAGError
from ecmag.tables import Chunk, Table
from ecmag.tables.cells import as_texts, kind_of
from ecmag.tables.columns import has_usual_name
from ecmag.tables.notices import plural

LIKES_NAMES = frozenset({"likes", "likecount", "likescount", "votes", "upvotes", "thumbsupcount", "favoritecount"})
MOST_GROUPS = 20_000
OTHER_GROUPS = "(all others)"
LARGEST_WEIGHT = 1e12


class Comments(Spool):
    """The rows that have text, in the columns that `_add` names."""

    def __init__(
        self,
        table: Table,
        scorer: Scorer,
        *,
        by: str | None,
        date: str | None,
        date_order: str | None,
        weight: str | None,
    ) -> None:
        super().__init__()
        self.table, self._scorer, self.count, self.without_text = table, scorer, 0, 0
        self.labels = scorer.labels
        date = table.date_column if date is None else date
        self._by, self._date, self._weight = (
            table.find(name, flag=flag) if name else None
            for name, flag in ((by, "--by"), (date, "--date"), (weight, "--weight"))
        )
        likes = (place for place, name in enumerate(table.fields) if has_usual_name(name, LIKES_NAMES))
        self._likes = next(likes, self._weight)
        self.by, self.weight, self.likes = (
            None if place is None else table.fields[place] for place in (self._by, self._weight, self._likes)
        )
        self.dates = None if self._date is None else Dates(table.fields[self._date], table.name, date_order)
        self.groups: dict[str, int] = {}
        self.languages: Counter[str] = Counter()

    def add(self, chunks: Iterable[Chunk]) -> None:
        """Score and keep these rows."""
        for chunk in chunks:
            comments = self.table.comments(chunk)
            has_text = list(map(bool, map(str.strip, comments)))
            texts = list(compress(comments, has_text))
            self.count += len(texts)
            self.without_text += len(comments) - len(texts)
            if texts:
                self._add(chunk, texts, has_text)
        if not self.count:
            raise ECMAGError(f"{self.table.name} has no comments in {self.table.fields[self.table.text_index]!r}.")
        weightless = sum(int((weights == 0).sum()) for weights in self.column("weights"))
        if weightless:
            message = (
                f"{plural(weightless, 'comment')} had 0 or nothing in {self.weight!r}, and so no part in any share."
            )
            self.table.log.add("left_out", message)
        if weightless == self.count:
            raise ECMAGError(
                f"{self.table.name}: every weight in {self.weight!r} is 0 or missing. Choose another column."
            )

    def shares(self, column: str = "whole", parts: int = 1) -> Shares:
        """The shares of all comments, or of each part that a column numbers."""
        batches = self.read("answers", column, "weights")
        return estimate_shares(batches, parts, len(self.labels), self._scorer.correction)

    def _add(self, chunk: Chunk, texts: list[str], has_text: list[bool]) -> None:
        def column(place: int | None, read: Callable[[list[str]], np.ndarray], otherwise: float) -> np.ndarray:
            if place is None:
                return np.full(len(texts), otherwise)
            return read(list(compress(as_texts(self.table.cells(chunk, place)), has_text)))

        probabilities, languages = self._scorer.score(chunk, texts, has_text)
        self.languages.update(languages or ())
        self.append(
            texts=texts,
            fingerprints=fingerprints(texts),
            lengths=np.fromiter(map(len, texts), int),
            languages=languages,
            probabilities=probabilities,
            answers=probabilities.argmax(1),
            whole=np.zeros(len(texts), int),
            groups=column(self._by, self._number_groups, 0),
            likes=np.nan_to_num(column(self._likes, read_numbers, 0), posinf=0, neginf=0),
            weights=column(self._weight, lambda cells: self._weigh(cells, compress(chunk.numbers, has_text)), 1),
        )
        if self.dates:
            self.append(both_times=column(self._date, self.dates.read, 0))

    def _number_groups(self, cells: Sequence[str]) -> np.ndarray:
        numbers = {}
        for cell in dict.fromkeys(cells):
            name = cell.strip()
            if name not in self.groups and len(self.groups) >= MOST_GROUPS:
                name = OTHER_GROUPS
                self.table.log.add("cut", f"only its first {MOST_GROUPS:,} groups are told apart.")
            numbers[cell] = self.groups.setdefault(name, len(self.groups))
        return np.fromiter(map(numbers.__getitem__, cells), int)

    def _weigh(self, cells: Sequence[str], rows: Iterable[int]) -> np.ndarray:
        weights, numbers = read_numbers(cells), list(rows)
        for place in np.flatnonzero(~((weights >= 0) & (weights <= LARGEST_WEIGHT))).tolist():
            if kind_of(cells[place]) != "missing":
                problem = f"expected a weight of 0 or more in {self.weight!r}, got {cells[place][:40]!r}."
                raise self.table.log.error(numbers[place], problem)
        return np.nan_to_num(weights)
