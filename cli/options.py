"""Options that several commands share."""

import argparse
import sys
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Any

from ecmag.checkpoints.bundled import DEFAULT_MODEL
from ecmag.terminal import printable

if TYPE_CHECKING:
    from ecmag.inference.classifier import Classifier
    from ecmag.tables import Notice, Table


class Parser(argparse.ArgumentParser):
    """Refuses a flag that takes one value and is given two, where argparse would drop the first."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.register("action", None, _StoreOnce)


class _StoreOnce(argparse.Action):
    def __call__(self, parser: Any, namespace: argparse.Namespace, values: Any, flag: str | None = None) -> None:
        given = vars(namespace).setdefault("_given", {})
        if given.setdefault(self.dest, values) != values:
            raise argparse.ArgumentError(self, f"given twice, as '{given[self.dest]}' and '{values}'. Give one.")
        setattr(namespace, self.dest, values)


def add_model_options(parser: argparse.ArgumentParser) -> None:
    """Add --model and --no-other-language."""
    parser.add_argument(
        "--model", help=f"a bundled model's name, a checkpoint's folder or a Hub id (default: {DEFAULT_MODEL})"
    )
    parser.add_argument(
        "--no-other-language",
        dest="other_language",
        action="store_false",
        help="never answer other_language, so that every comment gets a sentiment",
    )


def add_column_options(parser: argparse.ArgumentParser, *, labels: bool = False) -> None:
    """Add the flags that settle how a file is read, with --label-column for commands that read labels."""
    group = parser.add_argument_group("reading a file", "Each of these is worked out, or asked for, if it is left out.")
    ways = "by name, by number from 1, or by a dotted path into nested JSON"
    group.add_argument("--text-column", metavar="COLUMN", help=f"the column of comments, {ways}")
    if labels:
        group.add_argument("--label-column", metavar="COLUMN", help="the column of labels, likewise")
    group.add_argument("--sheet", help="a workbook's sheet, by name or number")
    group.add_argument("--delimiter", help="what separates cells: one character, tab, or none for one column")
    group.add_argument("--skip-rows", type=int, metavar="N", help="leave out N lines or rows above the table")
    group.add_argument("--no-header", dest="header", action="store_false", help="the first row is a comment too")


def reading_options(args: argparse.Namespace) -> dict[str, Any]:
    """The flags of `add_column_options`, as keywords for `open_table` and `read_examples`."""
    return {name: getattr(args, name) for name in ("text_column", "sheet", "delimiter", "skip_rows", "header")}


def open_input(args: argparse.Namespace) -> "AbstractContextManager[Table]":
    """Open a command's --text if it has any, or else its `file`, which may be a list."""
    from ecmag.tables import Table, open_table

    if texts := getattr(args, "text", None):
        return nullcontext(Table.from_texts(texts, name="--text"))
    return open_table(args.file, **reading_options(args))


def print_notices(notices: "Iterable[Notice]") -> None:
    """Tell the user, on standard error."""
    for notice in notices:
        print(printable(str(notice)), file=sys.stderr)


def load_classifier(args: argparse.Namespace) -> "Classifier":
    """Load --model."""
    from ecmag.inference.classifier import Classifier

    return Classifier(args.model or DEFAULT_MODEL, other_language=args.other_language)
