"""Reading a chat that WhatsApp has exported, on Android or iPhone."""

import re
from collections.abc import Iterator
from functools import partial

from ecmag.tables.cells import MAX_CELL_LENGTH, TOO_LONG
from ecmag.tables.source import Source
from ecmag.tables.table import Rows, Table

# The phone's region sets the order of the date, and whether a word for am or pm comes before or after the time.
_DATE = r"\d{1,4}[./-]\d\d?[./-]\d{1,4}"
_CLOCK = r"(?:[^\s\d]{1,12}\s)?\d\d?[:.]\d\d(?:[:.]\d\d)?(?:\s?[^\d\]\n-]{1,12})?"
_TIME = rf"{_DATE},?\s{_CLOCK}|{_CLOCK},\s{_DATE}"
STAMP = re.compile(rf"\u200e?(?:\[(?P<iphone>{_TIME})\]|(?P<android>{_TIME}) [-–]) ")
_SENDER = re.compile(r'([^:"“\n]{1,80}):(?: |$)')
# What the app writes in the place of a message, or beside one. An iPhone starts it with an invisible mark.
_NOT_TYPED = re.compile(
    r"\A(?:<[^<>\n]* omitted>|This message was deleted\.?|You deleted this message\.?|null|Missed \w+ call"
    r"|\S+ \(file attached\)|\u200e.*)$|\s?\u200e(?:\w+ omitted|<attached: .*>)|\s?\u200e?<This message was edited>",
    re.MULTILINE,
)


def read_whatsapp(source: Source) -> Table:
    """One row for each message, with its time as the phone wrote it."""
    columns, asked = ["time", "sender", "text"], source.options.text_column or "text"
    return Table(source.log, "WhatsApp chat", columns, partial(_messages, source), asked, "time")


def _messages(source: Source) -> Rows:
    for number, time, entry in _entries(source):
        sender = _SENDER.match(entry)
        if sender and (text := _NOT_TYPED.sub("", entry[sender.end() :]).strip()):
            yield number, [" ".join(time.split()), sender[1].strip("\u200e\u202a\u202c\u202f~ "), text]
        else:
            source.log.add_row(number, "left_out", "left out, as it is a system line, media or a call, or was deleted.")


def _entries(source: Source) -> Iterator[tuple[int, str, str]]:
    """Each line with a time on it, joined with the lines that carry it on."""
    first, time, entry = 0, "", ""
    with source.text(newline=None) as text:
        for number, line in enumerate(iter(partial(text.readline, 2 * MAX_CELL_LENGTH), ""), 1):
            if stamp := STAMP.match(line):
                if time:
                    yield first, time, entry
                first, time, entry = number, stamp["iphone"] or stamp["android"], line[stamp.end() :]
            else:
                entry += line
            if len(entry) > MAX_CELL_LENGTH:
                raise source.log.error(first, TOO_LONG)
    yield first, time, entry
