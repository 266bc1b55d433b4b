"""A user's file or standard input, which can be read more than once, and what the user said about it."""

import gzip
import io
import json
import os
import shutil
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir
from typing import BinaryIO, TextIO, cast

from ecmag.errors import ECMAGError
from ecmag.tables.atomic import naming
from ecmag.tables.notices import Log

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".psv")
ONE_COLUMN = "\ud800"  # as a delimiter: half a character, which no decoded text holds
_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "none": ONE_COLUMN}
_BLOCK = 1 << 20
_GZIP_START = b"\x1f\x8b"

PathLike = str | os.PathLike[str]


@dataclass
class Options:
    """What settles an unclear file. Each is worked out if it is left alone."""

    text_column: str | None = None
    sheet: str | None = None
    delimiter: str | None = None
    skip_rows: int | None = None
    header: bool = True  # False says that there is none

    def __post_init__(self) -> None:
        self.delimiter = _DELIMITER_NAMES.get(self.delimiter or "", self.delimiter)
        if self.delimiter is not None and (len(self.delimiter) != 1 or self.delimiter in '"\\\r\n'):
            raise ECMAGError(f"Expected one character, tab or none for the delimiter, got {self.delimiter!r}.")
        if (self.skip_rows or 0) < 0:
            raise ECMAGError(f"Expected 0 or more rows to skip, got {self.skip_rows}.")


@dataclass(frozen=True)
class Source:
    """Where the bytes are, and what messages call them."""

    path: Path
    name: str
    options: Options
    log: Log
    status: os.stat_result | None  # of the user's own file or pipe, not of a copy

    @property
    def suffix(self) -> str:
        """The extension that tells the format, if there is one."""
        return format_suffix(self.name)

    @contextmanager
    def binary(self) -> Iterator[BinaryIO]:
        """Open from the start, unpacking gzip."""
        with self.path.open("rb") as file:
            try:
                yield cast(BinaryIO, gzip.GzipFile(fileobj=file) if file.peek().startswith(_GZIP_START) else file)
            except (gzip.BadGzipFile, EOFError, zlib.error) as error:
                raise ECMAGError(f"{self.name} is a damaged gzip file ({error}). Copy or pack it again.") from error

    @contextmanager
    def text(self, *, newline: str | None = "") -> Iterator[TextIO]:
        """Open from the start as Unicode text, with its line ends as they are."""
        with self.binary() as file, io.TextIOWrapper(file, json.detect_encoding(self.peek(4)), newline=newline) as text:
            try:
                yield text
            except UnicodeDecodeError as error:
                offset = file.tell() - len(error.object) + error.start
                file.seek(0)
                line = 1 + sum(file.read(min(_BLOCK, left)).count(b"\n") for left in range(offset, 0, -_BLOCK))
                raise ECMAGError(
                    f"{self.name}, line {line}: expected {error.encoding.upper()} text, got the byte "
                    f'0x{error.object[error.start]:02X}. Save the file as UTF-8 (in Excel, "CSV UTF-8") or as .xlsx.'
                ) from error

    def peek(self, size: int, *, at: int = 0) -> bytes:
        """Some of the unpacked bytes."""
        with self.binary() as file:
            file.seek(at)
            return file.read(size)


def format_suffix(path: PathLike) -> str:
    """A file's extension in lower case, looking past `.gz`."""
    return Path(os.fspath(path).lower().removesuffix(".gz")).suffix


@contextmanager
def open_source(path: PathLike, options: Options, *, name: str | None = None) -> Iterator[Source]:
    """Open a file, or `-` for standard input. A pipe can be read only once, so it is copied to a temporary file."""
    is_stdin = os.fspath(path) == "-"
    name = name or ("standard input" if is_stdin else os.fspath(path))
    if Path(path).is_file() and not is_stdin:
        yield Source(Path(path), name, options, Log(name), Path(path).stat())
        return
    with ExitStack() as stack:
        pipe, status = sys.stdin.buffer if is_stdin else stack.enter_context(Path(path).open("rb")), None
        with suppress(io.UnsupportedOperation):  # a program may put anything in the place of standard input
            status = os.fstat(pipe.fileno())
        copy = Path(stack.enter_context(TemporaryDirectory(prefix="ecmag-")), "input")
        with naming(f"the copy of {name} in {gettempdir()} (TMPDIR)"), copy.open("wb") as file:
            shutil.copyfileobj(pipe, file)
        yield Source(copy, name, options, Log(name), status)
