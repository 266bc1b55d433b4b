"""Rebuild the bundled models from the data. A stage whose result is in the work folder is not run again."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from ecmag.builders.bundled.ablation import ablation
from ecmag.builders.bundled.cards import write_card
from ecmag.builders.bundled.encoder import LABSE
from ecmag.builders.bundled.finishing import calibrate, load_student, save_student
from ecmag.builders.bundled.stages import Build
from ecmag.builders.bundled.table import TASKS
from ecmag.builders.data import DataFolder


def main(argv: Sequence[str] | None = None) -> None:
    """Run the command line."""
    parser = argparse.ArgumentParser(prog="python -m ecmag.builders.bundled", description=__doc__)
    parser.add_argument("data", type=DataFolder, help="the data folder")
    parser.add_argument("--work", type=Path, default=Path("runs/bundled"), help="the models go in its models/ folder")
    parser.add_argument("--encoder", default=LABSE, help="the BERT that the teacher starts from (default: LaBSE)")
    args = parser.parse_args(argv)
    args.work.mkdir(parents=True, exist_ok=True)

    build = Build(args.data, args.encoder, args.work)
    for task in TASKS:
        model, folder = load_student(task, build.student(task)), args.work / "models" / task
        calibrate(model, task, build.dev(task), build.characters())
        save_student(model, task, build.characters(), folder)
        write_card(folder, task, args.data)
    print(ablation(build).to_string())


if __name__ == "__main__":
    main()
