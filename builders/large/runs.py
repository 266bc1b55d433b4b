"""The training runs, and their logits. What is already in the work folder is not made again."""

import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from ecmag.inference.classifier import Classifier


def train(work: Path, name: str, *flags: str) -> Path:
    """Run train.py on a lesson's files, and return the model's folder. An interrupted run resumes."""
    folder = work / name
    if not (folder / "config.json").exists():
        files = [f"--train_file={work / name}-train.parquet", f"--validation_file={work / name}-dev.parquet"]
        launch = [sys.executable, "-m", "accelerate.commands.launch", "-m", "ecmag.train"]
        subprocess.check_call([*launch, *files, f"--output_dir={folder}", "--no_calibrate", *flags])
    return folder


def all_answers(model: str | Path, texts: Iterable[str]) -> np.ndarray:
    """A model's log-probabilities, fused and then by branch, shaped (answer, comment, label)."""
    scores = Classifier(model).score(texts)
    return np.log(np.stack([scores.probabilities, *scores.branches.values()]).clip(min=np.finfo(float).tiny))


def kept_logits(work: Path, name: str, split: str, texts: Iterable[str]) -> np.ndarray:
    """Those of a run, for one of its splits."""
    path = work / f"{name}-{split}.npz"
    if not path.exists():
        np.savez(path, logits=all_answers(work / name, texts)[0])
    return np.load(path)["logits"].astype(float)
