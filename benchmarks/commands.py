"""Seconds for each command and Python entry point, start-up included."""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from files import ECMAG, comments

SIZES = (1, 1000, 100_000)
START_UP_ROUNDS = 5
READ = "import ecmag, sys; texts = open(sys.argv[2], encoding='utf-8').read().splitlines(); "
CLASSIFIER = READ + "ecmag.Classifier(sys.argv[1]).predict(texts)"
PIPELINE = READ + (
    "from transformers import pipeline; "
    "pipeline('text-classification', model=ecmag.Classifier(sys.argv[1]).folder, batch_size=64)(texts)"
)


def run(command: list[object], stdin: Path | str = os.devnull) -> float:
    """A command's seconds."""
    start = time.perf_counter()
    with Path(stdin).open("rb") as source:
        subprocess.run(list(map(str, command)), stdin=source, capture_output=True, check=True)
    return time.perf_counter() - start


def every_command(data: Path, folder: Path, model: str, only: list[str] | None) -> None:
    """A row for each command, with a column for each size."""
    table = comments(data, max(SIZES)).assign(label="positive")
    table["text"] = [" ".join(text.split()) or "ok" for text in table.text]
    for size in SIZES:
        table[:size].to_csv(folder / f"{size}.csv", index=False)
        (folder / f"{size}.txt").write_text("\n".join(table.text[:size]) + "\n", encoding="utf-8")
    commands = {
        "predict": [ECMAG, "predict", "{}.csv", "--model", model],
        "evaluate": [ECMAG, "evaluate", "{}.csv", "--model", model],
        "explain": [ECMAG, "explain", "{}.csv", "--model", model, "--json"],
        "preprocess": [ECMAG, "preprocess", "{}.csv", "--model", model],
        "transliterate": [ECMAG, "transliterate", "--language", "tamil"],
        "Classifier": [sys.executable, "-c", CLASSIFIER, model, "{}.txt"],
        "pipeline": [sys.executable, "-c", PIPELINE, model, "{}.txt"],
    }
    print("| Entry point | 1 comment | 1,000 | 100,000 |\n|---|---|---|---|")
    for name in only or commands:
        times = [
            run([part.replace("{}", str(folder / str(size))) for part in commands[name]], folder / f"{size}.txt")
            for size in SIZES
        ]
        print(f"| `{name}` |", *(f"{seconds:.1f} |" for seconds in times), flush=True)


def start_up(model: str) -> None:
    """Programs that do next to nothing, each at its best over rounds in which they take turns."""
    programs = {
        "from transformers import pipeline": [sys.executable, "-c", "from transformers import pipeline"],
        "import ecmag": [sys.executable, "-c", "import ecmag"],
        "ecmag --help": [ECMAG, "--help"],
        "ecmag predict --text": [ECMAG, "predict", "--text", "padam semma", "--model", model],
    }
    rounds = [list(map(run, programs.values())) for _ in range(START_UP_ROUNDS)]
    best = list(map(min, zip(*rounds, strict=True)))
    print("| Program | Seconds | As a share of the first |\n|---|---|---|")
    for name, seconds in zip(programs, best, strict=True):
        print(f"| `{name}` | {seconds:.2f} | {seconds / best[0]:.2f} |")


def main() -> None:
    """Print a Markdown table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=["start-up", "sizes"])
    parser.add_argument("--data", type=Path, default=os.environ.get("ECMAG_DATA", "."), help="holds youtube-tamil/")
    parser.add_argument("--model", default="small")
    parser.add_argument("--only", nargs="+", metavar="ENTRY_POINT", help="time only these, such as explain")
    args = parser.parse_args()
    if args.table == "start-up":
        start_up(args.model)
    else:
        with TemporaryDirectory() as folder:
            every_command(args.data, Path(folder), args.model, args.only)


if __name__ == "__main__":
    main()
