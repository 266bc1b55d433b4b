"""Rebuild the bundled models from the data. A stage whose result is in the work folder is not run again."""

import argparse
import time
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd

from ecmag import LANGUAGES
from ecmag.builders.bundled.comments import gather_comments
from ecmag.builders.bundled.corpus import Corpus
from ecmag.builders.bundled.linear import NgramFeatures
from ecmag.builders.bundled.network import RECIPES, network_logits
from ecmag.builders.bundled.reporting import ablation, write_card
from ecmag.builders.bundled.student import distil, new_student, save_student
from ecmag.builders.bundled.teacher import Teacher, linear_logits, traits
from ecmag.builders.bundled.vectors import look_up, pretrain
from ecmag.tables import atomic_output


def stage(path: Path, write: Callable[[Path], object]) -> Path:
    """Make a file or a folder, whole or not at all, unless it is there."""
    if not path.exists():
        start = time.perf_counter()
        with atomic_output(path) as draft:
            write(draft)
        print(f"{path.name}: {time.perf_counter() - start:.0f} s", flush=True)
    return path


def array_stage(path: Path, compute: Callable[[], np.ndarray]) -> np.ndarray:
    """A stage whose result is an array, which is kept in float16."""

    def write(draft: Path) -> None:
        with draft.open("wb") as file:
            np.save(file, compute().astype(np.float16))

    return np.load(stage(path, write)).astype(np.float32)


def build_teacher(data: Path, work: Path) -> Teacher:
    """Gather the comments, and have every member of the teacher label them."""
    comments = stage(work / "comments.parquet", lambda draft: gather_comments(data).to_parquet(draft))
    corpus = Corpus(pd.read_parquet(comments))
    vectors = array_stage(work / "vectors.npy", lambda: look_up(pretrain(data), corpus))
    networks = [
        array_stage(work / f"network-{seed}.npy", partial(network_logits, corpus, vectors, recipe, seed=seed))
        for seed, recipe in enumerate(RECIPES)
    ]
    features = cache(lambda: NgramFeatures(corpus))
    linear = array_stage(work / "linear.npy", lambda: linear_logits(corpus, features()))
    return Teacher(
        corpus, linear, np.mean(networks, 0), array_stage(work / "traits.npy", lambda: traits(corpus, features()))
    )


def build_student(teacher: Teacher, language: str, folder: Path) -> None:
    """Distil one language's model."""
    model = new_student(teacher.corpus, language)
    distil(model, teacher.corpus, teacher.lesson(language))
    save_student(model, teacher.corpus, language, folder)


def main() -> None:
    """Run the stages in order."""
    parser = argparse.ArgumentParser(prog="python -m ecmag.builders.bundled", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds fire2021/ and youtube-tamil/")
    parser.add_argument("--work", type=Path, default=Path("runs/bundled"), help="the models go in its models/ folder")
    args = parser.parse_args()
    models = args.work / "models"
    models.mkdir(parents=True, exist_ok=True)

    teacher = build_teacher(args.data, args.work)
    for language in LANGUAGES:
        stage(models / language, partial(build_student, teacher, language))
    print(ablation(teacher, models))
    for language in LANGUAGES:
        write_card(models / language, language, args.data)


if __name__ == "__main__":
    main()
