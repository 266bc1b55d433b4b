"""`ecmag predict` from file to file, start-up included, beside `Classifier.predict` on the same comments."""

import argparse
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

ECMAG = str(Path(sys.executable).with_name("ecmag"))
# A child of this large process would inherit its peak memory, so a small one starts the command and reports.
PEAK = "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], check=True); print(r.getrusage(-1).ru_maxrss)"
# In a process of its own too, so that it knows no words yet. Loading the model and the comments is not timed.
CLASSIFIER = (
    "import ecmag, pandas, sys, time; texts = pandas.read_parquet(sys.argv[1])['text'].tolist();"
    "classifier = ecmag.Classifier(); start = time.perf_counter(); classifier.predict(texts);"
    "print(time.perf_counter() - start)"
)
WRITERS = {
    "csv": lambda table, path: table.to_csv(path, index=False),
    "jsonl": lambda table, path: table.to_json(path, orient="records", lines=True),
    "xlsx": lambda table, path: table.to_excel(path, index=False, engine="openpyxl"),
    "parquet": lambda table, path: table.to_parquet(path),
}


def comments(data: Path, count: int) -> pd.DataFrame:
    """Distinct real comments with ids, the same ones on every run. openpyxl refuses control characters."""
    files = sorted((data / "youtube-tamil").glob("unlabelled-*.parquet"))
    texts = pd.concat(map(pd.read_parquet, files))["text"].sample(count, random_state=7)
    return pd.DataFrame(
        {"id": range(count), "text": texts.str.replace("[\x00-\x08\x0b-\x1f\ufffe\uffff]", " ", regex=True).array}
    )


def last_figure(*command: object) -> tuple[float, float]:
    """The number that a Python program prints, and the seconds that it takes."""
    start = time.perf_counter()
    output = subprocess.run([sys.executable, "-c", *map(str, command)], capture_output=True, check=True).stdout
    return float(output), time.perf_counter() - start


def compare(table: pd.DataFrame, formats: list[str], rounds: int, folder: Path) -> None:
    """A row for each format, with the medians of rounds in which they all take turns."""
    for name in {*formats, "parquet"}:
        WRITERS[name](table, folder / f"in.{name}")
    alone, runs = [], {name: [] for name in formats}
    for _ in range(rounds):
        alone.append(last_figure(CLASSIFIER, folder / "in.parquet")[0])
        for name in formats:
            runs[name].append(last_figure(PEAK, ECMAG, "predict", folder / f"in.{name}", "-o", folder / f"out.{name}"))
    base = len(table) / statistics.median(alone)
    for name, figures in runs.items():
        peak, seconds = map(statistics.median, zip(*figures, strict=True))
        rate = len(table) / seconds
        print(
            f"| {name} | {len(table):,} | {base:,.0f} | {rate:,.0f} | {rate / base:.2f} | {peak / 1024:.0f} |",
            flush=True,
        )


def main() -> None:
    """Print a Markdown table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=os.environ.get("ECMAG_DATA", "."), help="holds youtube-tamil/")
    parser.add_argument("--rows", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--formats", nargs="+", choices=WRITERS, default=list(WRITERS))
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    print("| In and out | Rows | `Classifier`, a second | `ecmag predict`, a second | Ratio | Peak MB |")
    print("|---|---|---|---|---|---|")
    for count in args.rows:
        with TemporaryDirectory() as folder:
            compare(comments(args.data, count), args.formats, args.rounds, Path(folder))


if __name__ == "__main__":
    main()
