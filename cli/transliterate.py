"""Write romanised text in the native script, line for line, from standard input to standard output."""

import argparse
import io
import json
import sys
from collections.abc import Iterator
from typing import cast

from ecmag.errors import ECMAGError
from ecmag.preprocessing.scripts import LANGUAGES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    parser.add_argument("--language", type=str.lower, choices=LANGUAGES, required=True, help="the script to write")


def run(args: argparse.Namespace) -> None:
    """Answer each line as it comes, in UTF-8."""
    from tqdm import tqdm

    from ecmag.preprocessing.transliteration import Transliterator, resource_path
    from ecmag.preprocessing.transliteration_text import transliterate_text

    transliterator = Transliterator(resource_path(args.language))
    quiet = sys.stdin.isatty() or sys.stdout.isatty()
    lines = tqdm(_read_lines(), unit=" lines", delay=2, leave=False, disable=quiet or None)
    for number, line in enumerate(lines, start=1):
        try:
            sys.stdout.buffer.write(transliterate_text(line, transliterator).encode())
        except UnicodeEncodeError as error:
            raise ECMAGError(
                f"standard input, line {number}: expected UTF-8 text, got another encoding. Save the file as UTF-8."
            ) from error
        sys.stdout.buffer.flush()


def _read_lines() -> Iterator[str]:
    """Lines with their own endings. An undecodable byte becomes a surrogate, so that its line can be named."""
    stream = cast(io.BufferedReader, sys.stdin.buffer)
    try:
        yield from io.TextIOWrapper(stream, json.detect_encoding(stream.peek(4)), "surrogateescape", newline="")
    except UnicodeDecodeError as error:
        raise ECMAGError(f"standard input is cut off or damaged ({error.reason}). Save the file as UTF-8.") from error
