"""Seconds for each command and Python entry point, start-up included."""

import argparse
import os
import random
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from peers import read
from speed import youtube_comments

from ecmag import LANGUAGES

ECMAG = str(Path(sys.executable).with_name("ecmag"))
SIZES = (1, 1000, 100_000)
READ = "import ecmag, sys; texts = open(sys.argv[2], encoding='utf-8').read().splitlines(); "
CLASSIFIER = READ + "ecmag.Classifier(sys.argv[1]).predict(texts)"
PIPELINE = READ + (
    "from transformers import pipeline; "
    "pipeline('text-classification', model=ecmag.model_path(sys.argv[1]), batch_size=64)(texts)"
)
# A child of this large process would inherit its peak memory, so a small one starts the command and reports.
PEAK = "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], check=True); print(r.getrusage(-1).ru_maxrss)"


def run(*command: object, stdin: Path | str = os.devnull) -> tuple[float, float]:
    """A command's seconds, and its peak memory in MB."""
    start = time.perf_counter()
    with Path(stdin).open("rb") as source:
        arguments = [sys.executable, "-c", PEAK, *map(str, command)]
        output = subprocess.run(arguments, stdin=source, capture_output=True, check=True).stdout
    return time.perf_counter() - start, int(output.split()[-1]) / 1024


def comments_for(data: Path, language: str, count: int) -> list[str]:
    """Real comments for Tamil. The other two languages have too few, so theirs are splices of two test comments."""
    if language == "tamil":
        return [" ".join(comment.split()) or "ok" for comment in youtube_comments(data, count)]
    rng, words = random.Random(0), [text.split() for text in read(data / "fire2021" / language / "test.tsv")[0]]
    pairs = (rng.sample(words, 2) for _ in range(count))
    return [" ".join(first[: len(first) // 2 + 1] + second[len(second) // 2 :]) for first, second in pairs]


def every_command(data: Path, folder: Path, language: str) -> None:
    """A row for each command, with a column for each size."""
    comments, rows = comments_for(data, language, max(SIZES)), {}
    table, lines, model = folder / "comments.csv", folder / "comments.txt", ["--model", language]
    commands = {
        "ecmag predict": [ECMAG, "predict", table, *model, "-o", folder / "scored.csv"],
        "ecmag evaluate": [ECMAG, "evaluate", table, *model],
        "ecmag explain": [ECMAG, "explain", table, *model, "--json"],
        "ecmag preprocess": [ECMAG, "preprocess", table, *model],
        "ecmag transliterate": [ECMAG, "transliterate", "--language", language],
        "Classifier": [sys.executable, "-c", CLASSIFIER, language, lines],
        "pipeline": [sys.executable, "-c", PIPELINE, language, lines],
    }
    for size in SIZES:
        pd.DataFrame({"text": comments[:size], "label": "positive"}).to_csv(table, index=False)
        lines.write_text("\n".join(comments[:size]) + "\n", encoding="utf-8")
        for name, command in commands.items():
            rows[name] = f"{rows.get(name, f'| `{name}` | {language} |')} {run(*command, stdin=lines)[0]:.1f} |"
    print(*rows.values(), sep="\n", flush=True)


def start_up(folder: Path) -> None:
    """Commands whose time does not depend on any input, each the best of three."""
    commands = {
        "ecmag --help": [ECMAG, "--help"],
        "from transformers import pipeline": [sys.executable, "-c", "from transformers import pipeline"],
        "ecmag predict --text": [ECMAG, "predict", "--text", "padam semma"],
        "ecmag publish --dry-run": [ECMAG, "publish", "tamil", "me/model", "--dry-run"],
    }
    print("| Command | Seconds |\n|---|---|")
    for name, command in commands.items():
        print(f"| `{name}` | {min(run(*command)[0] for _ in range(3)):.2f} |", flush=True)
    print(f"| `ecmag export` | {run(ECMAG, 'export', 'tamil', '-o', folder / 'onnx')[0]:.2f} |")


def main() -> None:
    """Print a Markdown table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=["start-up", "sizes"])
    parser.add_argument("--data", type=Path, default=os.environ.get("ECMAG_DATA", "."), help="holds fire2021/")
    parser.add_argument("--languages", nargs="+", choices=LANGUAGES, default=LANGUAGES)
    args = parser.parse_args()
    with TemporaryDirectory() as folder:
        if args.table == "start-up":
            start_up(Path(folder))
        else:
            print("| Entry point | Language | 1 comment | 1,000 | 100,000 |\n|---|---|---|---|---|")
            for language in args.languages:
                every_command(args.data, Path(folder), language)


if __name__ == "__main__":
    main()
