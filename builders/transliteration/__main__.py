"""Train the transliteration models, and score them on Dakshina's dev words."""

import argparse
import random
import time
from pathlib import Path

from ecmag.builders.data import DataFolder
from ecmag.builders.transliteration.model import train_transliterator
from ecmag.errors import ECMAGError
from ecmag.preprocessing.scripts import LANGUAGES
from ecmag.preprocessing.transliteration import Transliterator, resource_path


def score(path: Path, rows: list[list[str]]) -> str:
    """Top-1 accuracy over the (native, roman) rows, and the speed of a model that has seen none of them."""
    words = sorted({roman for _, roman, *_ in rows})
    random.Random(0).shuffle(words)  # neighbours in the alphabet would share cached work
    transliterator = Transliterator(path)
    start = time.process_time()
    answers = {word: transliterator.transliterate_word(word) for word in words}
    speed = len(words) / (time.process_time() - start)
    accuracy = sum(answers[roman] == native for native, roman, *_ in rows) / len(rows)
    return f"top-1 {accuracy:.3f} on {len(rows):,} pairs, {speed:,.0f} words/s, {path.stat().st_size / 1e6:.2f} MB"


def main() -> None:
    """Run the command line."""
    parser = argparse.ArgumentParser(prog="python -m ecmag.builders.transliteration", description=__doc__)
    parser.add_argument("--data", type=DataFolder, required=True, help="the data folder")
    parser.add_argument("--languages", nargs="+", choices=LANGUAGES, default=LANGUAGES)
    parser.add_argument("--output", type=Path, help="the folder of the model files (default: the bundled ones')")
    parser.add_argument("--score-only", action="store_true", help="score the files that are there, without training")
    args = parser.parse_args()
    try:
        for language in args.languages:
            bundled = resource_path(language)
            path = (args.output or bundled.parent) / bundled.name
            dev_rows = args.data.word_list(language, "dakshina-dev.tsv.gz")
            if not args.score_only:
                path.parent.mkdir(parents=True, exist_ok=True)
                train_transliterator(args.data, language, path)
            print(f"{language}: {score(path, dev_rows)}", flush=True)
    except (OSError, ECMAGError) as error:
        parser.exit(1, f"{error}\ndocs/rebuilding.md lists the files that --data holds.\n")


if __name__ == "__main__":
    main()
