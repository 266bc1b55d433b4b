"""What `ecmag train` gains on comments like those it is given, and what it costs on others.

The first run makes a draft of `small` that has never seen the sources in LEFT_OUT. In all it takes about ten minutes.
"""

import argparse
import io
import json
import os
from collections.abc import Iterator
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import pandas as pd
from draft import make_draft
from peers import Predict, ecmag_model, tfidf

from ecmag import cli
from ecmag.builders.data import DataFolder, guide_labels
from ecmag.training.verdict import score_names

LEFT_OUT = ("fire-kannada", "hope-malayalam")
# A source's first rows are for scoring. The settings were chosen on its dev rows and on those up to FIRST_TAUGHT.
SCORED, FIRST_TAUGHT = 2000, 3000
SIZES, SAMPLES = (30, 200, 1000), range(5)


class Task(NamedTuple):
    """A model is taught with rows of `pool`, and scored on `test` and on `others`."""

    name: str
    start: str
    pool: pd.DataFrame
    test: pd.DataFrame
    others: pd.DataFrame | None = None


def own_label_tasks(data: DataFolder, draft: Path) -> Iterator[Task]:
    """The sources that the draft lacks, and a way of labelling that `small` never learned."""
    train, dev = (rows.assign(label=guide_labels(rows)) for rows in map(data.labelled, ("train", "dev")))
    real = dev[dev.source.map(data.is_real)]
    for source in LEFT_OUT:
        rows, others = train[train.source == source], real[~real.source.isin(LEFT_OUT)]
        yield Task(f"Draft, {source}", str(draft), rows[FIRST_TAUGHT:], rows[:SCORED], others)
    pool, test = (data.fire("malayalam", split) for split in ("train", "test"))
    yield Task("`small`, FIRE Malayalam's labels", "small", pool, test, real[~real.source.str.endswith("malayalam")])


def subset_task(data: DataFolder) -> Task:
    """Three labels of the five. Its `others` are the test comments with all five."""
    dev, test = (data.fire("malayalam", split) for split in ("dev", "test"))
    pool, three = (rows[rows.label.isin(["positive", "negative", "neutral"])] for rows in (dev, test))
    return Task("`fire-malayalam`, three of its labels", "fire-malayalam", pool, three, test)


def new_label_tasks(data: DataFolder) -> Iterator[Task]:
    """Labels that no bundled model has."""
    emotions = pd.read_parquet(data.path / "labelled" / "goemotions.parquet").rename(columns={"emotions": "label"})
    commonest = emotions.label[emotions.label != "neutral"].value_counts().index[:8]
    train = data.labelled("train")
    sites = train[train.source.str.endswith("malayalam") & train.source.map(data.is_real)]
    tables = {
        "Eight emotions, in English": emotions[emotions.label.isin(commonest)],
        "Which of three sources, in Malayalam": sites.assign(label=sites.source),
    }
    for name, table in tables.items():
        rows = table.sample(frac=1, random_state=0)
        yield Task(name, "small", rows[FIRST_TAUGHT:], rows[:SCORED])


def run(*arguments: object) -> None:
    """Run a command quietly."""
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()) as errors:
        status = cli.main([*map(str, arguments)])
    if status:
        raise SystemExit(errors.getvalue())


def teach(task: Task, rows: pd.DataFrame, scratch: Path) -> tuple[Predict, bool]:
    """The model that `ecmag train` leaves, and whether that is the starting model."""
    rows[["text", "label"]].to_parquet(scratch / "rows.parquet", index=False)
    run("train", scratch / "rows.parquet", "--model", task.start, "-o", scratch / "model", "--force")
    comparison = json.loads((scratch / "model/training/results.json").read_bytes())["comparison"]
    return ecmag_model(str(scratch / "model")), comparison["kept"] == "before"


def f1(predict: Predict, rows: pd.DataFrame) -> float:
    """Weighted F1."""
    return score_names(list(rows.label), predict(list(rows.text)))["weighted_f1"]


def spread(changes: list[float]) -> str:
    """The mean and the worst."""
    return f"{np.mean(changes):+.3f} ({min(changes):+.3f})"


def own_labels(tasks: list[Task], scratch: Path) -> None:
    """The change in F1, from random rows."""
    print("| Start and source | F1 there | Rows | Change there | Change on other sources | Runs undone |")
    print("|---" * 6 + "|")
    for task in tasks:
        there, elsewhere = (f1(ecmag_model(task.start), rows) for rows in (task.test, task.others))
        for size in SIZES:
            gains, costs, undone = [], [], 0
            for seed in SAMPLES:
                model, is_undone = teach(task, task.pool.sample(size, random_state=seed), scratch)
                gains.append(f1(model, task.test) - there)
                costs.append(f1(model, task.others) - elsewhere)
                undone += is_undone
            print(
                f"| {task.name} | {there:.3f} | {size:,} | {spread(gains)} | {spread(costs)} | {undone} |", flush=True
            )


def chosen_rows(tasks: list[Task], scratch: Path) -> None:
    """`ecmag sample`'s 300 rows and 300 random ones, from files of 2,000."""
    print("| Start and source | Change from random rows | Change from `ecmag sample`'s | Files where it wins |")
    print("|---" * 4 + "|")
    for task in tasks:
        before, gains = f1(ecmag_model(task.start), task.test), {"random": [], "chosen": []}
        for seed in SAMPLES:
            file = task.pool.sample(2000, random_state=seed)[["text"]].rename_axis("id").reset_index()
            file.to_parquet(scratch / "file.parquet")
            for way, flag in {"random": "--random", "chosen": f"--model={task.start}"}.items():
                run("sample", scratch / "file.parquet", flag, "-o", scratch / "sample.parquet", "--force")
                rows = task.pool.loc[pd.read_parquet(scratch / "sample.parquet").id.astype(int)]
                gains[way].append(f1(teach(task, rows, scratch)[0], task.test) - before)
        wins = np.greater(gains["chosen"], gains["random"]).sum()
        print(f"| {task.name} | {spread(gains['random'])} | {spread(gains['chosen'])} | {wins} of 5 |", flush=True)


def new_labels(tasks: list[Task], scratch: Path) -> None:
    """ECMAG and TF-IDF on the same rows."""
    print("| New labels | Rows | TF-IDF | `ecmag train` | Samples where it wins |")
    print("|---" * 5 + "|")
    for task in tasks:
        for size in SIZES:
            samples = [task.pool.sample(size, random_state=seed) for seed in SAMPLES]
            theirs = [f1(tfidf(list(rows.text), list(rows.label)), task.test) for rows in samples]
            ours = [f1(teach(task, rows, scratch)[0], task.test) for rows in samples]
            wins = np.greater(ours, theirs).sum()
            print(f"| {task.name} | {size:,} | {np.mean(theirs):.3f} | {np.mean(ours):.3f} | {wins} of 5 |", flush=True)


def main() -> None:
    """Print Markdown tables."""
    tables = {"own": own_labels, "chosen": chosen_rows, "new": new_labels}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=DataFolder, default=os.environ.get("ECMAG_DATA", "."), help="the data folder")
    parser.add_argument("--draft", type=Path, default="runs/draft", help="where the draft is kept")
    parser.add_argument("--tables", nargs="+", choices=tables, default=tables)
    args = parser.parse_args()
    if not (args.draft / "config.json").exists():
        make_draft(args.data, LEFT_OUT, args.draft)
    own = list(own_label_tasks(args.data, args.draft))
    tasks = {"own": [*own, subset_task(args.data)], "chosen": own, "new": list(new_label_tasks(args.data))}
    for name in args.tables:
        with TemporaryDirectory() as scratch:
            tables[name](tasks[name], Path(scratch))
        print()


if __name__ == "__main__":
    main()
