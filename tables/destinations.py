"""Where an output may go, so that nothing of the user's is destroyed."""

import csv
import io
import json
import os
import re
import stat
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from ecmag.errors import ECMAGError
from ecmag.tables.notices import UnclearError
from ecmag.tables.source import JSON_SUFFIXES, Options, PathLike, format_suffix, open_source

# A workbook's mark is its zip archive's comment, which any program that saves it again drops.
WORKBOOK_MARK = b"Written by ECMAG"
PAGE_MARK = '<meta name="generator" content="ECMAG">'
_SCORES = re.compile(r"\n(ecmag_)*sentiment\n(ecmag_)*confidence(\n(ecmag_)*p_.*)+(\n(ecmag_)*language)?\Z")
_LONGEST_HEADER = 2_000_000


def check_output(path: PathLike | None, inputs: Sequence[os.stat_result], *, force: bool = False) -> None:
    """Refuse to write over an input, a read-only file or, without `force`, anything that ECMAG did not write."""
    if path is None:
        with suppress(io.UnsupportedOperation):
            if _is_among(os.fstat(sys.stdout.fileno()), inputs):
                raise ECMAGError("Standard output is the input, which is never changed. Give the output another name.")
        return
    path = Path(path)
    if path.is_dir():
        raise ECMAGError(f"{path} is a folder. Name a file in it.")
    if not path.resolve().parent.is_dir():
        raise ECMAGError(f"Cannot write {path}: there is no folder {path.parent}. Create it first.")
    if not path.is_file():
        return
    status = path.stat()
    if _is_among(status, inputs):
        raise ECMAGError(f"{path} is the input, which is never overwritten. Give the output another name.")
    if not status.st_mode & stat.S_IWUSR or not os.access(path, os.W_OK):
        raise ECMAGError(f"{path} is read-only, so it is never overwritten. Give the output another name.")
    if status.st_size and not force and not is_own_output(path):
        problem = f"{path} exists, and is not an output as ECMAG left it."
        raise UnclearError(problem, "Give the output another name, or replace it with --force.", "force")


def is_own_output(path: Path) -> bool:
    """Whether a file has ECMAG's mark, or else ends in the columns that scoring adds."""
    suffix = format_suffix(path)
    with suppress(ValueError, OSError, BadZipFile, csv.Error):  # what cannot be read is not ours
        if suffix == ".xlsx":
            with ZipFile(path) as archive:
                return archive.comment == WORKBOOK_MARK
        if suffix == ".parquet":
            from ecmag.tables.parquet import parquet_columns

            return _ends_in_scores(parquet_columns(path))
        with open_source(path, Options()) as source, source.text() as file:
            start = file.read(_LONGEST_HEADER)
        if suffix in (".html", ".htm"):
            return PAGE_MARK in start[:1000]
        if suffix in JSON_SUFFIXES:
            record = json.JSONDecoder().raw_decode(start.removeprefix("[\n"))[0]
            return isinstance(record, dict) and _ends_in_scores(list(record))
        header = next(csv.reader(io.StringIO(start, newline=""), delimiter="\t" if suffix == ".tsv" else ","), [])
        # Excel ends each line with a carriage return, so that is a sign of someone's edits.
        return _ends_in_scores(header) and f"{header[-1]}\r" not in start
    return False


def _ends_in_scores(columns: Sequence[str]) -> bool:
    return bool(_SCORES.search("\n".join(columns)))


def _is_among(status: os.stat_result, inputs: Sequence[os.stat_result]) -> bool:
    return stat.S_ISREG(status.st_mode) and any(os.path.samestat(status, other) for other in inputs)
