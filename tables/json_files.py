"""Reading JSON and JSON Lines."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from ecmag.tables.data_frames import find_data_frame
from ecmag.tables.exports import Export, Record, Tally, find_export
from ecmag.tables.json_values import json_values
from ecmag.tables.notices import Log, NoCommentsError
from ecmag.tables.source import Source
from ecmag.tables.table import Rows, Table
from ecmag.tables.wrappers import find_wrapper

MAX_KEYS = 1000
_FIRST_VALUES = 50  # each may be a whole page of comments


def read_json(source: Source) -> Table:
    """Read records whose keys may vary: a first pass gathers them all."""
    log, values = source.log, json_values(source)
    log.unit = "record"
    head = list(islice(values, _FIRST_VALUES))
    export = find_export(head) or find_data_frame(head, source.options.text_column) or find_wrapper(head, source)
    keys: Record = {}
    tally: Tally = Counter()
    for number, record in _records(chain(head, values), export, tally, log):
        keys |= record
        if len(keys) > MAX_KEYS:
            limit = f"records may have {MAX_KEYS:,} different keys, and by here they have more."
            raise log.error(number, f'{limit} Give a list of records, such as [{{"text": "..."}}].')
    if not keys:
        raise NoCommentsError(f"{source.name} holds no comments. If it is from yt-dlp, run that with --write-comments.")
    for (kind, message), count in (+tally).items():
        log.add(kind, message.format(count))

    def rows() -> Rows:
        again = head if len(head) < _FIRST_VALUES else json_values(source)  # a long document is slow to parse
        return ((number, [*map(record.get, keys)]) for number, record in _records(again, export, Counter(), log))

    format = export.name or ("JSON Lines" if source.suffix in (".jsonl", ".ndjson") else "JSON")
    asked = export.text_column or source.options.text_column
    if export.unpack and asked and asked not in keys and asked.partition(".")[0] not in keys:
        asked = asked.rpartition(".")[2]  # a known export is flat by now
    return Table(log, format, list(keys), rows, asked, export.date if export.date in keys else None)


def _records(values: Iterable[Any], export: Export, tally: Tally, log: Log) -> Iterator[tuple[int, Record]]:
    """Numbered records. A bare string is a comment."""
    for number, value in enumerate(_unpacked(values, export, tally, log) if export.unpack else values, 1):
        if type(value) is dict:
            yield number, value
        elif isinstance(value, str | None):
            yield number, {"text": value}
        else:
            raise log.error(number, f'expected a record such as {{"text": "..."}}, got {value!r:.40}.')


def _unpacked(values: Iterable[Any], export: Export, tally: Tally, log: Log) -> Iterator[Any]:
    for number, value in enumerate(values, 1):
        try:
            yield from export.unpack(value, tally) if export.unpack else [value]
        except (AttributeError, KeyError, OverflowError, TypeError, ValueError) as error:
            raise log.error(number, f"expected more of {export.name}, got {value!r:.40}. Split the file.") from error
