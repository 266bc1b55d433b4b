"""How many comments got each label."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from ecmag.tables.notices import Notice, plural
from ecmag.terminal import printable


@dataclass
class Summary:
    """Each label's count in a scored file, and for each value of the column `by`. Printing it gives a table."""

    counts: dict[str, int]
    by: str | None = None
    groups: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    without_text: int = 0
    cut: int = 0
    notices: list[Notice] = field(default_factory=list)

    @property
    def scored(self) -> int:
        """How many rows got a label."""
        return sum(self.counts.values())

    def add(self, labels: Sequence[str | None], groups: Sequence[str] | None = None) -> None:
        """Count rows by their label, which is None where there is no text."""
        for label, count in Counter(labels).items():
            if label is None:
                self.without_text += count
            else:
                self.counts[label] += count
        if groups is not None:
            for (group, label), count in Counter(zip(groups, labels, strict=True)).items():
                if label is not None:
                    self.groups[group.strip()][label] += count

    def __str__(self) -> str:
        lines = [f"Scored {plural(self.scored, 'comment')}."]
        if self.without_text:
            lines[0] += f" {plural(self.without_text, 'row')} had no text."
        if self.scored:
            lines += _align([[f"{n:,}", f"{n / self.scored:.1%}", label] for label, n in self.counts.items()])
        if self.by is not None and self.groups:
            rows = [["comments", *self.counts, printable(self.by)]]
            for group, counts in sorted(self.groups.items(), key=lambda item: -item[1].total()):
                shares = [f"{counts[label]:,} ({counts[label] / counts.total():.0%})" for label in self.counts]
                rows.append([f"{counts.total():,}", *shares, printable(group) or "(empty)"])
            lines += ["", *_align(rows)]
        return "\n".join(lines)


def _align(rows: list[list[str]]) -> list[str]:
    """Right-align figures. Names come last, because terminals disagree on the width of Dravidian letters."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)][:-1]
    return ["  ".join(["", *map(str.rjust, row, widths), row[-1]]) for row in rows]
