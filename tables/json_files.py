"""Reading JSON and JSON Lines."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from ecmag.tables.cells import Column, to_json
from ecmag.tables.exports import Export, Record, Tally, find_export
from ecmag.tables.json_values import json_values
from ecmag.tables.notices import NoCommentsError
from ecmag.tables.source import Source
from ecmag.tables.table import BLOCK_ROWS, Chunk, Table
from ecmag.tables.wrappers import find_wrapper

MAX_KEYS = 1000
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")


def read_json(source: Source) -> Table:
    """Read records whose keys may vary: a first pass gathers them all."""
    source.log.unit = "record"
    values = json_values(source)
    head = list(islice(values, 2))
    sample = list(chain.from_iterable(head))
    export = find_export(sample) or find_wrapper(sample, source)
    keys: Record = {}
    known: set[str] = set()
    tally: Tally = Counter()
    held = []  # one document, which would be slow to parse again
    for numbers, records in _records(chain(head, values), export, tally, source):
        if not known.issuperset(chain.from_iterable(records)):
            keys |= dict.fromkeys(chain.from_iterable(records))
            known.update(keys)
        if len(keys) > MAX_KEYS:
            limit = f"records may have {MAX_KEYS:,} different keys, and by here they have more."
            raise source.log.error(numbers[-1], f'{limit} Give a list of records, such as [{{"text": "..."}}].')
        held += [(numbers, records)] if len(head) < 2 else []
    if not keys:
        raise NoCommentsError(f"{source.name} holds no comments. If it is from yt-dlp, run that with --write-comments.")
    for (kind, message), count in (+tally).items():
        source.log.add(kind, message.format(count))

    def blocks() -> Iterator[Chunk]:
        for numbers, records in held or _records(json_values(source), export, Counter(), source):
            yield Chunk(numbers, [_whole([record.get(key) for record in records], numbers, source) for key in keys])

    format = export.name or ("JSON Lines" if source.suffix in (".jsonl", ".ndjson") else "JSON")
    text_column = export.text_column or source.options.text_column
    if export.name and not export.text_column and "." in (text_column or ""):  # a known export is flat by now
        text_column = next((key for key in keys if str(text_column).endswith(f".{key}")), None)
    columns = [_HALF_CHARACTER.sub("\ufffd", key) for key in keys]
    return Table(source.log, format, columns, blocks, text_column, export.date if export.date in keys else None)


def _records(
    blocks: Iterable[list[Any]], export: Export, tally: Tally, source: Source
) -> Iterator[tuple[range, list[Record]]]:
    """Blocks of records, with their numbers. A bare string is a comment."""
    count = 0
    for values in blocks:
        if unpack := export.unpack:
            try:
                values = [record for value in values for record in unpack(value, tally)]
            except (AttributeError, KeyError, OverflowError, TypeError, ValueError) as error:
                problem = f"the file starts as {export.name}, but goes on as something else. Split it."
                raise source.log.error(count + 1, problem) from error
        for start in range(0, len(values), BLOCK_ROWS):
            records = values[start : start + BLOCK_ROWS]
            numbers = range(count + 1, count + len(records) + 1)
            if set(map(type, records)) != {dict}:
                records = [_record(value, number, source) for number, value in zip(numbers, records, strict=True)]
            count += len(records)
            yield numbers, records


def _record(value: Any, number: int, source: Source) -> Record:
    if not isinstance(value, dict | str | None):
        raise source.log.error(number, f'expected a record such as {{"text": "..."}}, got {value!r:.40}.')
    return value if isinstance(value, dict) else {"text": value}


def _whole(cells: list[Any], numbers: range, source: Source) -> Column:
    """JSON can spell half a character, as where an emoji was cut in two. Nothing else can hold one."""
    kinds = set(map(type, cells))
    if kinds.isdisjoint((str, dict, list)):
        return cells
    with suppress(UnicodeEncodeError):
        ("".join(cells) if kinds == {str} else to_json(cells)).encode("utf-32")
        return cells
    for place, cell in enumerate(cells):
        text, halves = _HALF_CHARACTER.subn("\ufffd", to_json(cell))
        if halves:
            source.log.add_row(numbers[place], "repaired", "half a character, as of a cut emoji, became '\ufffd'.")
            cells[place] = json.loads(text)
    return cells
