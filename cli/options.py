"""Options that several commands share."""

import argparse
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ecmag.inference.classifier import Classifier


def add_model_options(parser: argparse.ArgumentParser) -> None:
    """Add --model and --no-other-language."""
    parser.add_argument(
        "--model",
        help="tamil, malayalam, kannada, a checkpoint's folder or a Hub id (default: the language of the comments)",
    )
    parser.add_argument(
        "--no-other-language",
        dest="other_language",
        action="store_false",
        help="never answer other_language, so that English comments get a sentiment too",
    )


def add_column_options(parser: argparse.ArgumentParser, *, labels: bool = False) -> None:
    """Add --text-column, and --label-column for commands that read labels."""
    found = "by name or by number from 1 (default: found by its usual names)"
    parser.add_argument("--text-column", metavar="COLUMN", help=f"the column of comments, {found}")
    if labels:
        parser.add_argument("--label-column", metavar="COLUMN", help=f"the column of labels, {found}")


def load_classifier(args: argparse.Namespace, sample_texts: Sequence[str]) -> "Classifier":
    """Load --model, or else the bundled model for the language of the sample, saying which."""
    model = args.model
    if model is None:
        from ecmag.inference.language import choose_language

        model = choose_language(sample_texts)
        print(f"Using the {model.title()} model; --model chooses another.", file=sys.stderr)

    from ecmag.inference.classifier import Classifier

    return Classifier(model, other_language=args.other_language)
