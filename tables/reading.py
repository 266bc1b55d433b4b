"""The one reader: from any supported files to a Table."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from ecmag.errors import ECMAGError
from ecmag.tables.delimited import read_delimited
from ecmag.tables.json_files import read_json
from ecmag.tables.notices import Log, NoCommentsError, Notice, plural
from ecmag.tables.several import Several, files_in
from ecmag.tables.source import JSON_SUFFIXES, Options, PathLike, Source, open_source
from ecmag.tables.table import Table
from ecmag.tables.whatsapp import STAMP, read_whatsapp

FORMATS = "CSV, TSV, xlsx, JSON, JSON Lines, Parquet, plain text or a WhatsApp chat"
_START_BYTES = 2048
_JSON_START = re.compile(r'\s*(\{\s*"(?:[^"\\]|\\.)*"\s*:|\[\s*(\{\s*["}]|"(?:[^"\\]|\\.)*"\s*[,\]]|\]\s*$))')
_DOCUMENT = re.compile(r"(\s*<!--[^>]*>)*\s*(%PDF-|%!PS|\{\\rtf|<\?xml|<svg\b|<!doctype|<html\b)", re.IGNORECASE)
_NOT_IN_TEXT = re.compile(r"\0{4}|\ufffd{32}|\ufffd.*[\0-\x08]|[\0-\x08].*\ufffd.", re.DOTALL)


@contextmanager
def open_table(paths: PathLike | Sequence[PathLike], *, name: str | None = None, **options: Any) -> Iterator[Table]:
    """Open a file of comments, `-` for standard input, a folder, or a list of these. See `Options` for `options`.

    `name` is what messages call a single file, in the place of its path.
    """
    paths, settings = [paths] if isinstance(paths, str | os.PathLike) else paths, Options(**options)
    with ExitStack() as stack:
        if len(paths) == 1 and not Path(paths[0]).is_dir():
            yield _read(stack.enter_context(open_source(paths[0], settings, name=name)))
            return
        log, tables = Log(os.fspath(paths[0]) if len(paths) == 1 else "the files"), []
        files = {path.resolve(): path for given in paths for path in files_in(Path(given), log)}  # each one once
        for path in files.values():
            try:
                tables.append(_read(stack.enter_context(open_source(path, settings))))
            except NoCommentsError:
                log.add("left_out", f"left out {path}, which holds no comments.")
        if not tables:
            raise ECMAGError(f"There are no comments in {log.name}. Expected {FORMATS}.")
        yield Several(tables, log)


def list_sheets(path: PathLike) -> list[str]:
    """A workbook's visible sheets. Any other file has none."""
    with open_source(path, Options()) as source:
        if not _is_workbook(source):
            return []
        from ecmag.tables.xlsx import visible_sheets

        return visible_sheets(source)


class Examples(tuple[list[str], list[str]]):
    """Comments and their labels, as a pair, with the notices of reading them."""

    notices: list[Notice]


def read_examples(paths: PathLike | Sequence[PathLike], *, label_column: str | None = None, **options: Any) -> Examples:
    """Read comments and their labels, without the spaces around them. A row with no label is left out."""
    texts: list[str] = []
    labels: list[str] = []
    with open_table(paths, **options) as table:
        label_index = table.label_index(label_column)
        for chunk in table.chunks():
            for text, label in zip(table.comments(chunk), table.texts(chunk, label_index), strict=True):
                if label.strip():
                    texts.append(text.strip())
                    labels.append(label.strip())
        if not texts:
            raise ECMAGError(f"{table.name} has no comment with a label in {table.fields[label_index]!r}.")
        if blank := table.count() - len(texts):
            table.log.add("left_out", f"left out {plural(blank, 'row')} with no label.")
        examples = Examples((texts, labels))
        examples.notices = table.notices
    return examples


def _read(source: Source) -> Table:
    table = _read_by_content(source)
    if source.options.sheet is not None and table.sheet is None:
        source.log.add("assumed", "it is not a workbook, so it has no sheets.")
    table.inputs = [source.status] if source.status else []
    return table


def _read_by_content(source: Source) -> Table:
    """Choose the reader by content where that tells, since a pipe has no extension and a file's may be wrong."""
    start = source.peek(_START_BYTES)
    text = start.decode(json.detect_encoding(start), errors="replace")
    if not text.strip() and len(start) < _START_BYTES:
        raise NoCommentsError(f"{source.name} is empty. Did the export or download finish?")
    if start.startswith(b"PAR1\x15") or source.suffix == ".parquet":
        from ecmag.tables.parquet import read_parquet

        return read_parquet(source)
    if start.startswith(b"\xd0\xcf\x11\xe0"):
        raise ECMAGError(f"{source.name} is an old .xls workbook, or has a password. Save it as plain .xlsx or CSV.")
    if _is_workbook(source):
        from ecmag.tables.xlsx import read_xlsx

        return read_xlsx(source)
    if _DOCUMENT.match(text) or _NOT_IN_TEXT.search(text):
        raise ECMAGError(f"{source.name} is not a file of comments. Expected {FORMATS}.")
    if source.options.delimiter is None:
        if source.suffix in JSON_SUFFIXES or _JSON_START.match(text):
            return read_json(source)
        if STAMP.match(text.lstrip()):
            return read_whatsapp(source)
    return read_delimited(source)


def _is_workbook(source: Source) -> bool:
    return source.peek(4) == b"PK\x03\x04" or source.suffix == ".xlsx"
