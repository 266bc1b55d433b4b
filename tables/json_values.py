"""The values in a JSON or JSON Lines file, a few at a time, so that a long array never has to fit in memory.

Streaming parsers, such as ijson, refuse or alter NaN and half an emoji, which real exports hold.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ecmag.errors import ECMAGError
from ecmag.tables.cells import MAX_CELL_LENGTH, TOO_LONG
from ecmag.tables.source import Source

MAX_DOCUMENT_BYTES = 200_000_000  # about half a million of yt-dlp's comments
_TOO_LARGE = f"a file with so long a value may hold {MAX_DOCUMENT_BYTES:,} bytes. Give an array or JSON Lines."
_BLOCK = 1 << 15
_LONGEST_STRING = 12 * MAX_CELL_LENGTH  # an emoji takes twelve characters as escapes
_AHEAD = 2 * _LONGEST_STRING
_LONGEST_TOKEN = 16  # a value cut short fails within this many characters of the cut, unless inside a string
_GAP = re.compile(r"[\s,\[\]]*")


def json_values(source: Source) -> Iterator[Any]:
    """The file's values, with each array at the top opened up."""
    decode = json.JSONDecoder().raw_decode
    buffer, position, lines_before, depth, has_more, is_lines = "", 0, 0, 0, True, True

    def error(problem: str) -> ECMAGError:
        line = 1 + lines_before + buffer.count("\n", 0, position)
        return ECMAGError(f"{source.name}, line {line}: {problem}")

    with source.text() as text:
        while has_more or position < len(buffer):
            if has_more and len(buffer) - position < _AHEAD:
                lines_before, more = lines_before + buffer.count("\n", 0, position), text.read(_AHEAD)
                buffer, position, has_more = buffer[position:] + more, 0, len(more) == _AHEAD
            if is_lines:
                end = buffer.rfind("\n", position, position + _BLOCK)
                if end > position and (values := _whole_lines(buffer[position:end])):
                    position = end + 1
                    yield from values
                    continue
            gap = _GAP.match(buffer, position)[0]  # type: ignore[index]  # it always matches
            position, depth, is_lines = position + len(gap), depth + gap.count("[") - gap.count("]"), False
            try:
                if position < len(buffer):
                    value, position = decode(buffer, position)
                    yield [value] if depth > 1 and not isinstance(value, dict) else value
            except json.JSONDecodeError as fault:
                in_string = fault.msg.startswith("Unterminated")
                if in_string and len(buffer) - fault.pos > _LONGEST_STRING:
                    raise error(TOO_LONG) from fault
                if not (has_more and (in_string or fault.pos > len(buffer) - _LONGEST_TOKEN)):
                    problem = f"{fault.msg.removesuffix(' at')} on line {lines_before + fault.lineno}"
                    raise error(f"this is not valid JSON ({problem}). Correct or remove it.") from fault
                if source.peek(1, at=MAX_DOCUMENT_BYTES):
                    raise error(_TOO_LARGE) from fault
                buffer, has_more = buffer + text.read(), False
            except (MemoryError, RecursionError, ValueError) as fault:
                raise error("a value is too large or nested too deeply. Split or remove it.") from fault
    if depth:
        raise error("this is not valid JSON, as its brackets do not match. Is the file cut short?")


def _whole_lines(lines: str) -> list[Any]:
    """JSON Lines records, parsed in one call, which is twice as quick. If they are anything else, nothing."""
    with suppress(ValueError, RecursionError):
        values = json.loads("[" + lines.replace("\n", ",") + "]")
        if list not in map(type, values):
            return values
    return []
