"""Batches kept on disk, so that a file of any size can be gone over many times in flat memory."""

import pickle
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from tempfile import SpooledTemporaryFile, gettempdir
from typing import IO, Any

from ecmag.tables.atomic import naming

BYTES_IN_MEMORY = 1 << 20


class Spool(ExitStack):
    """Named columns, a batch at a time. Their files have no name, so nobody else can open them."""

    def __init__(self) -> None:
        super().__init__()
        self._files: dict[str, IO[bytes]] = {}
        self._starts: dict[str, list[int]] = defaultdict(list)

    def append(self, **columns: Any) -> None:
        """Add a batch to each of these columns."""
        for name, batch in columns.items():
            if name not in self._files:
                self._files[name] = self.enter_context(SpooledTemporaryFile(BYTES_IN_MEMORY))  # noqa: SIM115
            with naming(gettempdir()):
                self._starts[name].append(self._files[name].seek(0, 2))
                pickle.dump(batch, self._files[name], pickle.HIGHEST_PROTOCOL)

    def read(self, *names: str) -> Iterator[tuple[Any, ...]]:
        """These columns, side by side, batch by batch."""
        return zip(*map(self.column, names), strict=True)

    def column(self, name: str) -> Iterator[Any]:
        """One column's batches."""
        for start in self._starts[name]:
            self._files[name].seek(start)
            yield pickle.load(self._files[name])
