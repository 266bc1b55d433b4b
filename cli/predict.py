"""Add each comment's sentiment to a file of comments."""

import argparse
import sys
from functools import partial

from ecmag.cli.options import add_column_options, add_model_options, load_classifier, open_input, print_notices


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument(
        "file",
        nargs="*",
        default=[],
        metavar="FILE",
        help="CSV, TSV, xlsx, JSON, JSON Lines, Parquet, plain text or a WhatsApp chat, gzipped or not; "
        "several, or a folder; - for standard input",
    )
    source.add_argument("--text", action="append", help="score this comment instead of a file; may be repeated")
    parser.add_argument(
        "-o",
        "--output",
        default="-",
        metavar="OUT",
        help="a .csv, .tsv, .xlsx, .json, .jsonl or .parquet file (default: CSV on standard output)",
    )
    parser.add_argument("--force", action="store_true", help="replace OUT even if ECMAG did not write it")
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

    destination = None if args.output == "-" else args.output
    with open_input(args) as table:
        load = partial(load_classifier, args)
        summary = score_table(
            load, table, destination, by=args.by, verbatim=args.verbatim, force=args.force, progress=True
        )
    print_notices(notice for notice in summary.notices if args.file or notice.kind != "read")
    if args.file or len(args.text) > 1:
        print(summary, file=sys.stderr)
    if args.file and summary.scored:
        print(
            "These are plain counts of labels. For estimated shares, with intervals, run ecmag report.", file=sys.stderr
        )
