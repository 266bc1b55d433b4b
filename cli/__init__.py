"""Sentiment of code-mixed Tamil, Malayalam, Kannada, Telugu and English comments."""

import argparse
import io
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from ecmag.cli.options import Parser
from ecmag.errors import ECMAGError

COMMANDS = (
    "predict",
    "report",
    "sample",
    "train",
    "evaluate",
    "explain",
    "preprocess",
    "transliterate",
    "export",
    "publish",
    "demo",
    "serve",
)


def build_parser() -> argparse.ArgumentParser:
    """Make the parser of `ecmag`, with a sub-command for each module named in COMMANDS."""
    parser = Parser(prog="ecmag", description=__doc__)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in COMMANDS:
        module = import_module(f"ecmag.cli.{name}")
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status. A user's mistake gets a message, and a bug its traceback."""
    args = build_parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # whatever the locale: a Windows pipe's has no Tamil letters
    # Stop on `kill` or a closed terminal as on Ctrl-C, so that temporary files are removed. `nohup` still holds.
    stops = [
        stop
        for stop in signal.Signals
        if stop.name in ("SIGTERM", "SIGHUP") and signal.getsignal(stop) != signal.SIG_IGN
    ]
    previous = {stop: signal.signal(stop, signal.default_int_handler) for stop in stops}
    try:
        args.run(args)
        sys.stdout.flush()
    except BrokenPipeError:
        pass  # the reader has all it wants
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except (ECMAGError, OSError) as error:
        print(f"ecmag: {_describe(error)}", file=sys.stderr)
        return 1
    finally:
        for stop, handler in previous.items():
            signal.signal(stop, handler)
        _drop_unwritable_output()
    return 0


def _drop_unwritable_output() -> None:
    """Python flushes once more at exit, and would complain again of a closed pipe or a full disk."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error)
