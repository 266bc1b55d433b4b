"""Add each comment's sentiment to a file of comments."""

import argparse
import sys
from contextlib import nullcontext
from functools import partial

from ecmag.cli.options import add_column_options, add_model_options, load_classifier


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument(
        "file",
        nargs="?",
        metavar="FILE",
        help="CSV, TSV, xlsx, JSON, JSON Lines, Parquet or plain text, gzipped or not; - for standard input",
    )
    source.add_argument("--text", action="append", help="score this comment instead of a file; may be repeated")
    parser.add_argument(
        "-o",
        "--output",
        default="-",
        metavar="OUT",
        help="a .csv, .tsv, .xlsx, .json, .jsonl or .parquet file (default: CSV on standard output)",
    )
    add_column_options(parser)
    add_model_options(parser)
    parser.add_argument("--by", metavar="COLUMN", help="also summarise each value of this column, such as each video")
    parser.add_argument(
        "--verbatim",
        action="store_true",
        help="in CSV and TSV, put no apostrophe before cells that a spreadsheet would run as formulas",
    )


def run(args: argparse.Namespace) -> None:
    """Score the comments, then summarise them on standard error."""
    from ecmag.inference.scoring_files import score_table
    from ecmag.tables import Table, open_table

    with (
        nullcontext(Table.from_texts(args.text, name="--text"))
        if args.text
        else open_table(args.file, text_column=args.text_column)
    ) as table:
        destination = None if args.output == "-" else args.output
        load = partial(load_classifier, args)
        summary = score_table(load, table, destination, by=args.by, verbatim=args.verbatim, progress=True)
    if not args.text or len(args.text) > 1:
        print(summary, file=sys.stderr)
