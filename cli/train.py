"""Teach a model with comments that you have labelled."""

import argparse

from ecmag.checkpoints.bundled import DEFAULT_MODEL
from ecmag.cli.options import add_column_options, print_notices, reading_options
from ecmag.errors import ECMAGError

# train.py's flags, as its messages name them, and this command's.
OWN_FLAGS = {"--output_dir": "-o", "--overwrite_output_dir": "--force"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    parser.add_argument("file", nargs="+", metavar="FILE", help="labelled comments, in any format that predict reads")
    parser.add_argument("-o", "--output", required=True, metavar="FOLDER", help="a new folder for the model")
    parser.add_argument("--model", default=DEFAULT_MODEL, help="the model to start from (default: %(default)s)")
    parser.add_argument(
        "--new-labels", action="store_true", help="answer with FILE's labels alone, and drop the model's others"
    )
    parser.add_argument("--force", action="store_true", help="replace a model that was trained into FOLDER before")
    add_column_options(parser, labels=True)


def run(args: argparse.Namespace) -> None:
    """Run train.py with its defaults."""
    from ecmag.checkpoints.locating import local_folder
    from ecmag.tables import read_examples

    # Mistakes in these two are found before the seconds that PyTorch takes to import.
    local_folder(args.model)
    examples = read_examples(args.file, label_column=args.label_column, **reading_options(args))
    print_notices(examples.notices)
    flags = {
        "model_name_or_path": args.model,
        "train_file": args.file[0],
        "output_dir": args.output,
        "overwrite_output_dir": args.force,
        "new_labels": args.new_labels,
        "print_logs": False,
    }
    try:
        from ecmag.train import train
    except ModuleNotFoundError as error:
        raise ECMAGError(f"Training needs {error.name}. In ECMAG's folder, run: pip install .") from error
    try:
        train([f"--{flag}={value}" for flag, value in flags.items()], examples)
    except ECMAGError as error:
        message = str(error)
        for theirs, ours in OWN_FLAGS.items():
            message = message.replace(theirs, ours)
        raise ECMAGError(message) from error
