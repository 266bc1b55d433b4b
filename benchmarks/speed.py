"""Comments a second, from raw text to label, for ECMAG and its peers in one run, with each one's F1."""

import argparse
import os
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from peers import Predict, ecmag_model, fast_text, read, tfidf
from sklearn.metrics import f1_score
from transformers import pipeline

from ecmag.builders.bundled.comments import read_unlabelled
from ecmag.export.onnx_export import export

COMMENTS, ROUNDS, SINGLES = 30_000, 5, 1000


def seconds(function: Callable, argument: object) -> float:
    """How long one call takes."""
    start = time.perf_counter()
    function(argument)
    return time.perf_counter() - start


def youtube_comments(data: Path, count: int) -> list[str]:
    """Distinct unlabelled comments, the same ones on every run."""
    return list(pd.Series(read_unlabelled(data)).sample(count, random_state=7))


def small_models(data: Path) -> None:
    """The bundled Tamil model, TF-IDF and fastText take turns on the same comments, new ones in each round."""
    train, (texts, labels) = (read(data / "fire2021" / "tamil" / f"{split}.tsv") for split in ("train", "test"))
    models = {
        "TF-IDF, logistic regression": tfidf(*train),
        "fastText": fast_text(*train),
        "ECMAG": ecmag_model("tamil"),
    }
    comments = youtube_comments(data, ROUNDS * COMMENTS + SINGLES)
    rounds = [
        {name: COMMENTS / seconds(predict, comments[start : start + COMMENTS]) for name, predict in models.items()}
        for start in range(0, ROUNDS * COMMENTS, COMMENTS)
    ]
    print("| Model | Tamil test F1 | Comments a second, median (range) | One comment, median ms |\n|---|---|---|---|")
    for name, predict in models.items():
        rates = [each[name] for each in rounds]
        one = statistics.median(seconds(predict, [comment]) for comment in comments[-SINGLES:])
        f1 = f1_score(labels, predict(texts), average="weighted")
        speed = f"{statistics.median(rates):,.0f} ({min(rates):,.0f}-{max(rates):,.0f})"
        print(f"| {name} | {f1:.3f} | {speed} | {1000 * one:.2f} |", flush=True)


def large_models(data: Path, checkpoint: str, language: str) -> None:
    """A checkpoint on XLM-R base as it is and exported, beside plain XLM-R through `pipeline`, on a dev split."""
    texts, labels = read(data / "fire2021" / language / "dev.tsv")
    print("\n| Path | Dev F1 | Labels as PyTorch's | Comments a second |\n|---|---|---|---|")
    plain = pipeline("text-classification", model="FacebookAI/xlm-roberta-base", truncation=True)
    plain("warm up")
    print(f"| XLM-R base through `pipeline` | | | {len(texts) / seconds(plain, texts):.1f} |", flush=True)

    def measure(predict: Predict) -> tuple[list[str], float]:
        predict(["warm up"])
        start = time.perf_counter()
        return predict(texts), len(texts) / (time.perf_counter() - start)

    with TemporaryDirectory() as folder:
        paths = {"Classifier": checkpoint, "ONNX fp32": f"{folder}/fp32", "ONNX int8": f"{folder}/int8"}
        export(checkpoint, paths["ONNX fp32"])
        export(checkpoint, paths["ONNX int8"], int8=True)
        results = {name: measure(ecmag_model(path)) for name, path in paths.items()}
    for name, (answers, rate) in results.items():
        same = statistics.mean(map(str.__eq__, answers, results["Classifier"][0]))
        print(f"| {name} | {f1_score(labels, answers, average='weighted'):.3f} | {same:.1%} | {rate:.1f} |")


def main() -> None:
    """Print Markdown tables."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=os.environ.get("ECMAG_DATA", "."), help="holds fire2021/")
    parser.add_argument("--large", metavar="CHECKPOINT", help="also time this checkpoint on XLM-R base")
    parser.add_argument("--language", default="kannada", help="that checkpoint's language")
    args = parser.parse_args()
    small_models(args.data)
    if args.large:
        large_models(args.data, args.large, args.language)


if __name__ == "__main__":
    main()
