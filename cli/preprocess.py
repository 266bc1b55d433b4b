"""Show what a model sees of each comment, one line for each."""

import argparse
import sys
from collections.abc import Callable, Sequence
from itertools import chain

from ecmag.cli.options import add_column_options, open_input, print_notices
from ecmag.errors import ECMAGError
from ecmag.preprocessing.preprocessing_config import PRESETS, STEPS, PreprocessingConfig
from ecmag.preprocessing.scripts import LANGUAGES
from ecmag.terminal import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "file", nargs="?", default="-", metavar="FILE", help="any file that predict reads (default: standard input)"
    )
    source.add_argument("--text", action="append", help="use this comment instead of a file; may be repeated")
    add_column_options(parser)
    parser.add_argument(
        "--model",
        help="use this model's preprocessing: its name, its folder or a Hub id (default: small's)",
    )
    parser.add_argument("--tokens", action="store_true", help="show --model's tokens, cut to its length")
    settings = parser.add_argument_group("instead of --model", "--language and the switches imply --preset paper")
    settings.add_argument("--preset", choices=PRESETS)
    settings.add_argument("--language", choices=LANGUAGES, help="the script to write (default: that of the comments)")
    for step in STEPS:
        flag, words = step.replace("_", "-"), step.replace("_", " ")
        settings.add_argument(f"--no-{flag}", dest="off", action="append_const", const=step, help=f"skip: {words}")


def run(args: argparse.Namespace) -> None:
    """Print the comments as they are after preprocessing."""
    from tqdm import tqdm

    if args.model and (args.preset or args.language or args.off):
        raise ECMAGError("A model brings its own preprocessing. Give --model, or --preset, --language and switches.")
    if args.tokens and not args.model:
        raise ECMAGError("Tokens come from a model's vocabulary. Give --model with --tokens.")
    with open_input(args) as table:
        batches = map(table.comments, table.chunks())
        sample = next(batches, [])
        preprocess = _of_model(args) if args.model else _of_settings(args, sample)
        texts = chain(sample, chain.from_iterable(batches))
        for text in tqdm(texts, unit=" comments", delay=2, leave=False, disable=sys.stdout.isatty() or None):
            print(printable(" ".join(preprocess(text).split())))
        print_notices([] if args.text else table.notices)


def _of_model(args: argparse.Namespace) -> Callable[[str], str]:
    from ecmag.checkpoints.files import read_settings
    from ecmag.checkpoints.locating import resolve_checkpoint
    from ecmag.checkpoints.spelling import read_spelling

    folder = resolve_checkpoint(args.model)
    read_settings(folder)
    if not args.tokens and (spelling := read_spelling(folder)):
        return spelling.speller

    from ecmag.checkpoints.loading import load_tokenizer

    tokenizer = load_tokenizer(folder)
    return (lambda text: " ".join(tokenizer(text).tokens())) if args.tokens else tokenizer.preprocess


def _of_settings(args: argparse.Namespace, sample: Sequence[str]) -> Callable[[str], str]:
    from ecmag.preprocessing.preprocessor import Preprocessor

    switches = dict.fromkeys(args.off or [], False)
    preset = args.preset or ("paper" if args.language or switches else "phonetic")
    language = args.language
    if language is None and preset == "paper" and "transliteration" not in switches:
        from ecmag.inference.language import choose_language

        language = choose_language(sample)
        print(f"Writing in the {language.title()} script; --language chooses another.", file=sys.stderr)
    if switches and preset != "paper":
        raise ECMAGError(f"Only the paper preset has steps to switch off, not {preset}. Leave out --preset.")
    return Preprocessor(PreprocessingConfig(preset=preset, language=language, **switches))
