"""Several files, or a folder of them, as one table."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ecmag.tables.columns import distinct_names
from ecmag.tables.destinations import is_own_output
from ecmag.tables.notices import Log, Notice, plural, quoted
from ecmag.tables.source import JSON_SUFFIXES, TABLE_SUFFIXES, format_suffix
from ecmag.tables.table import Chunk, Table

_SUFFIXES = (*TABLE_SUFFIXES, *JSON_SUFFIXES, ".txt", ".xlsx", ".xls", ".parquet")
_FILES_DESCRIBED = 10


def files_in(folder: Path, log: Log) -> list[Path]:
    """The files of comments in and under a folder. Scored copies that lie beside them would count them twice."""
    if not folder.is_dir():
        return [folder]
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    shown = [path for path in paths if not any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)]
    known = [path for path in shown if format_suffix(path) in _SUFFIXES]
    files = [path for path in known if not is_own_output(path)] or known
    for reason, left in {"not of comments": {*shown} - {*known}, "that ECMAG wrote": {*known} - {*files}}.items():
        if left:
            names = quoted(sorted(path.name for path in left))
            log.add("left_out", f"left out {plural(len(left), 'file')} {reason}: {names}.")
    return files


class Several(Table):
    """Each file keeps its own columns, and its own column of comments. A first column names the file."""

    def __init__(self, tables: Sequence[Table], log: Log) -> None:
        self.tables, self._by_name = tables, {table.name: table for table in tables}
        names = list(dict.fromkeys(name for table in tables for name in distinct_names(table.columns)))
        file = "file"
        while file in map(str.casefold, names):
            file = f"ecmag_{file}"
        dates = {table.date_column for table in tables}
        super().__init__(
            log,
            plural(len(tables), "file"),
            [file, *names],
            list,  # the files read their own rows
            date_column=dates.pop() if len(dates) == 1 else None,
            inputs=[status for table in tables for status in table.inputs],
        )

    @property
    def text_index(self) -> int:
        """The first file's column of comments. It asks of every file, so that no question comes after the work."""
        first, *_ = [distinct_names(table.fields)[table.text_index] for table in self.tables]
        return self.fields.index(first)

    @property
    def notices(self) -> list[Notice]:
        """What was read in all, then each file's notices. Of many files, those that were read alike go unnamed."""
        rows = "" if self.rows is None else f", {plural(self.rows, 'row')}"
        notices, seen = [Notice("read", f"Read {self.format}{rows}."), *self.log], set()
        for table in self.tables:
            read, *others = table.notices
            manner = (table.format, table.sheet, table.fields[table.text_index], read.advice)
            notices += [read, *others] if len(self.tables) <= _FILES_DESCRIBED or manner not in seen else others
            seen.add(manner)
        return notices

    def chunks(self, *, size: int = 512) -> Iterator[Chunk]:
        """Each file's rows in turn. A column that a file lacks is empty."""
        for table in self.tables:
            for chunk in table.chunks(size=size):
                cells = dict(zip(distinct_names(table.columns), chunk.columns, strict=True))
                columns = [cells.get(name) or [None] * len(chunk.numbers) for name in self.columns[1:]]
                yield Chunk(
                    chunk.numbers,
                    [[table.name] * len(chunk.numbers), *columns],
                )
        self.rows = sum(table.count() for table in self.tables)

    def comments(self, chunk: Chunk) -> Sequence[str]:
        """As the rows' own file gives them."""
        table = self._by_name[chunk.columns[0][0]]
        cells = dict(zip(self.columns, chunk.columns, strict=True))
        return table.comments(Chunk(chunk.numbers, [cells[name] for name in distinct_names(table.columns)]))
