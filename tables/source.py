"""A user's file or standard input, which can be read more than once."""

import gzip
import io
import json
import os
import shutil
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO, TextIO, cast

from ecmag.errors import ECMAGError

GZIP_MAGIC = b"\x1f\x8b"


@dataclass(frozen=True)
class Source:
    """Where the bytes are, and what messages call them."""

    path: Path
    name: str

    @property
    def suffix(self) -> str:
        """The extension that tells the format, if there is one."""
        return format_suffix(self.name)

    @contextmanager
    def binary(self) -> Iterator[BinaryIO]:
        """Open from the start, unpacking gzip."""
        with self.path.open("rb") as file:
            try:
                yield cast(BinaryIO, gzip.GzipFile(fileobj=file) if file.peek().startswith(GZIP_MAGIC) else file)
            except (gzip.BadGzipFile, EOFError, zlib.error) as error:
                raise ECMAGError(f"{self.name} is a damaged gzip file ({error}). Copy or pack it again.") from error

    @contextmanager
    def text(self, *, errors: str = "strict", newline: str = "") -> Iterator[TextIO]:
        """Open from the start as Unicode text, with its line ends as they are."""
        encoding = json.detect_encoding(self.start(4))
        with self.binary() as file, io.TextIOWrapper(file, encoding, errors, newline=newline) as text:
            try:
                yield text
            except UnicodeDecodeError as error:
                raise ECMAGError(
                    f"{self.name}, line {self._first_undecodable_line()}: expected {error.encoding.upper()} text, "
                    f"got the byte 0x{error.object[error.start]:02X}. Save the file as UTF-8 "
                    '(in Excel, "CSV UTF-8") or as .xlsx.'
                ) from error

    def start(self, size: int) -> bytes:
        """The first bytes."""
        with self.binary() as file:
            return file.read(size)

    def _first_undecodable_line(self) -> int:
        with self.text(errors="ignore") as without, self.text(errors="replace") as marked:
            pairs = enumerate(zip(without, marked, strict=False), 1)
            number = 0
            for number, (line, marked_line) in pairs:
                if line != marked_line:
                    return number
            return number + 1


def format_suffix(path: str | os.PathLike[str]) -> str:
    """A file's extension in lower case, looking past `.gz`."""
    return Path(os.fspath(path).lower().removesuffix(".gz")).suffix


@contextmanager
def open_source(path: str | os.PathLike[str]) -> Iterator[Source]:
    """Open a file, or `-` for standard input. A pipe can be read only once, so it is copied to a temporary file."""
    name = os.fspath(path)
    if Path(name).is_file() and name != "-":
        yield Source(Path(name), name)
        return
    with ExitStack() as stack:
        pipe = sys.stdin.buffer if name == "-" else stack.enter_context(Path(name).open("rb"))
        copy = Path(stack.enter_context(TemporaryDirectory(prefix="ecmag-")), "input")
        with copy.open("wb") as file:
            shutil.copyfileobj(pipe, file)
        yield Source(copy, "standard input" if name == "-" else name)
