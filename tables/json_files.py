"""Reading JSON and JSON Lines."""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

from ecmag.errors import ECMAGError
from ecmag.tables.cells import to_json
from ecmag.tables.exports import Record, unpack
from ecmag.tables.source import Source
from ecmag.tables.table import Row, Table

MAX_KEYS = 1000
_READ_SIZE = 1 << 16
_LONGEST_TOKEN = 16  # a value cut short fails within this many characters of the cut, unless inside a string
_CONTENT = re.compile(r"[^ \t\r\n]")
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")


def read_json(source: Source, text_column: str | None) -> Table:
    """Read records whose keys may vary: a first pass gathers them all."""
    keys: Record = {}
    share_lines, last_line = False, 0
    for line, record in _records(source, text_column):
        keys.update(record)
        share_lines, last_line = share_lines or line == last_line, line
        if len(keys) > MAX_KEYS:
            raise ECMAGError(
                f"{source.name}, line {line}: records may have {MAX_KEYS:,} different keys, and these have more. "
                'Give a list of records, such as [{"text": "..."}].'
            )
    if not keys:
        raise ECMAGError(f"{source.name} holds no comments. If it is from yt-dlp, run that with --write-comments.")

    def rows() -> Iterator[Row]:
        for count, (line, record) in enumerate(_records(source, text_column), 1):
            yield count if share_lines else line, list(map(record.get, keys))

    return Table(source.name, list(keys), rows, text_column, unit="record" if share_lines else "line")


def _records(source: Source, text_column: str | None) -> Iterator[tuple[int, Record]]:
    with source.text() as text:
        scanner = _Scanner(text, source.name)
        for line, value in scanner.values():
            for record in unpack(value, text_column):
                if not isinstance(record, dict):
                    raise scanner.error(f'expected a record such as {{"text": "..."}}, got {record!r:.40}.', line)
                yield line, record


class _Scanner:
    """Feeds the json module one value at a time, so that a long array never has to fit in memory."""

    def __init__(self, text: TextIO, name: str) -> None:
        self.text, self.name = text, name
        self.buffer, self.position, self.line = "", 0, 1
        self.decode = json.JSONDecoder().raw_decode

    def values(self) -> Iterator[tuple[int, Any]]:
        """Each value in the file, or each item where a value is an array, with the line that it starts on."""
        while character := self._peek():
            if character != "[":
                yield self.line, self._value()
                continue
            self.position += 1
            while self._peek() != "]":
                yield self.line, self._value()
                if self._peek() not in (",", "]"):
                    raise self.error("this is not valid JSON (expecting ',' or ']'). Is the file cut short?", self.line)
                self.position += self._peek() == ","
            self.position += 1

    def error(self, problem: str, line: int) -> ECMAGError:
        """An error that says where in the file it is."""
        return ECMAGError(f"{self.name}, line {line}: {problem}")

    def _peek(self) -> str:
        while not (content := _CONTENT.search(self.buffer, self.position)):
            if not self._read_more():
                return ""
        self._advance(content.start())
        return content.group()

    def _value(self) -> Any:
        while True:
            try:
                value, end = self.decode(self.buffer, self.position)
                if _SURROGATE_ESCAPE.search(self.buffer, self.position, end):
                    to_json(value).encode()
            except json.JSONDecodeError as error:
                cut = error.msg.startswith("Unterminated") or error.pos > len(self.buffer) - _LONGEST_TOKEN
                if cut and self._read_more():
                    continue
                line = self.line + self.buffer.count("\n", self.position, error.pos)
                where = "" if line == self.line else f" on line {line}"
                problem = f"this is not valid JSON ({error.msg.removesuffix(' at')}{where}). Correct or remove it."
                raise self.error(problem, self.line) from error
            except UnicodeEncodeError as error:
                half = ascii(error.object[error.start])
                raise self.error(
                    f"{half} is half a character, as of an emoji cut in two. Remove it.", self.line
                ) from error
            except RecursionError as error:
                raise self.error("values are nested too deeply. Flatten the records.", self.line) from error
            self._advance(end)
            return value

    def _advance(self, position: int) -> None:
        self.line += self.buffer.count("\n", self.position, position)
        self.position = position

    def _read_more(self) -> bool:
        # Doubling keeps the time linear when one value is the whole file.
        more = self.text.read(max(_READ_SIZE, len(self.buffer) - self.position))
        if more:
            self.buffer, self.position = self.buffer[self.position :] + more, 0
        return bool(more)
