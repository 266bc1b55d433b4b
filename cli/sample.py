"""Choose rows for you to label."""

import argparse

from ecmag.cli.options import add_column_options, open_input, print_notices


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    parser.add_argument("file", nargs="+", metavar="FILE", help="anything that predict reads")
    parser.add_argument("--random", action="store_true", required=True, help="a fair sample, for report --checked")
    parser.add_argument("-n", type=int, default=300, metavar="ROWS", help="how many rows (default: %(default)s)")
    parser.add_argument("--seed", type=int, default=0, help="another number draws another sample")
    parser.add_argument(
        "-o", "--output", default="-", metavar="OUT", help="any format that predict writes (default: standard output)"
    )
    parser.add_argument("--force", action="store_true", help="replace OUT, and any labels in it")
    add_column_options(parser)


def run(args: argparse.Namespace) -> None:
    """Write the rows, then say how to label them."""
    from ecmag.analysis.sampling import at_random, write_sample

    destination = None if args.output == "-" else args.output
    with open_input(args) as table:
        print_notices(write_sample(table, destination, args.n, at_random(abs(args.seed)), force=args.force))
