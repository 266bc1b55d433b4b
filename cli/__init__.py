"""Sentiment of code-mixed Tamil, Malayalam and Kannada comments."""

import argparse
import io
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

COMMANDS = ("predict", "evaluate", "explain", "preprocess", "transliterate", "export", "publish", "demo")


def build_parser() -> argparse.ArgumentParser:
    """Make the parser of `ecmag`, with a sub-command for each module named in COMMANDS."""
    parser = argparse.ArgumentParser(prog="ecmag", description=__doc__)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in COMMANDS:
        module = import_module(f"ecmag.cli.{name}")
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status. A user's mistake gets a message, not a traceback."""
    args = build_parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # whatever the locale: a Windows pipe's has no Tamil letters
    # Stop on `kill` as on Ctrl-C, so that temporary files are removed.
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        args.run(args)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader has all it wants. Python flushes once more at exit, so give that somewhere to go.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except (OSError, ValueError) as error:
        print(f"ecmag: {_describe(error)}", file=sys.stderr)
        return 1
    finally:
        signal.signal(signal.SIGTERM, previous)
    return 0


def _describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error)
