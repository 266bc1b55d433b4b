"""Choose the rows most worth labelling, for `ecmag train`, and fill in the model's guesses."""

import argparse

from ecmag.checkpoints.bundled import DEFAULT_MODEL
from ecmag.cli.options import add_column_options, open_input, print_notices


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    parser.add_argument("file", nargs="+", metavar="FILE", help="anything that predict reads")
    parser.add_argument("--random", action="store_true", help="a fair sample with no guesses, for report --checked")
    parser.add_argument("-n", type=int, default=300, metavar="ROWS", help="how many rows (default: %(default)s)")
    parser.add_argument("--seed", type=int, default=0, help="with --random, another number draws another sample")
    parser.add_argument(
        "-o", "--output", default="-", metavar="OUT", help="any format that predict writes (default: standard output)"
    )
    parser.add_argument("--force", action="store_true", help="replace OUT, and any labels in it")
    parser.add_argument("--model", default=DEFAULT_MODEL, help="the model to be taught (default: %(default)s)")
    add_column_options(parser)


def run(args: argparse.Namespace) -> None:
    """Write the rows, then say how to label them."""
    from ecmag.analysis.sampling import at_random, by_doubt, write_sample
    from ecmag.inference.classifier import Classifier

    destination = None if args.output == "-" else args.output
    with open_input(args) as table:
        guesser = None if args.random else Classifier(args.model)
        merit = by_doubt(guesser) if guesser else at_random(abs(args.seed))
        print_notices(write_sample(table, destination, args.n, merit, guesser=guesser, force=args.force))
