"""Comments a second, from raw text to label, for ECMAG and its peers in one run."""

import argparse
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from files import comments
from peers import Predict, ecmag_model, fast_text, read, small_rows, tfidf
from sklearn.metrics import f1_score

from ecmag.builders.data import DataFolder

COMMENTS, ROUNDS, SINGLES = 30_000, 5, 1000


def seconds(function: Callable, argument: object) -> float:
    """How long one call takes."""
    start = time.perf_counter()
    function(argument)
    return time.perf_counter() - start


@contextmanager
def one_core_busy() -> Iterator[None]:
    """Another program runs flat out meanwhile."""
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as program:
        try:
            yield
        finally:
            program.kill()


def take_turns(models: dict[str, Predict], texts: list[str]) -> dict[str, list[float]]:
    """Each model's comments a second in each round. All get the same comments, and new ones in each round."""
    rates = {name: [] for name in models}
    for start in range(0, len(texts), COMMENTS):
        for name, predict in models.items():
            rates[name].append(COMMENTS / seconds(predict, texts[start : start + COMMENTS]))
    return rates


def small_models(data: Path, model: str, *, with_tfidf: bool) -> None:
    """An n-gram model beside peers that are trained on the rows of `small`."""
    rows = small_rows(DataFolder(data))
    models = {"TF-IDF, logistic regression": tfidf(*rows)} if with_tfidf else {}
    models |= {"fastText": fast_text(*rows), "ECMAG": ecmag_model(model)}
    texts = list(comments(data, ROUNDS * COMMENTS + SINGLES).text)
    texts, singles = texts[:-SINGLES], texts[-SINGLES:]
    idle = take_turns(models, texts)
    alone = {name: [seconds(predict, [text]) for text in singles] for name, predict in models.items()}
    with one_core_busy():
        busy = take_turns(models | {"ECMAG": ecmag_model(model)}, texts)  # a new one, which remembers no words
    print("| Model | Comments a second, median (range) | Times fastText's | In the first round ", end="")
    print("| Times slower with a core busy | One comment, median ms |", "|---" * 6 + "|", sep="\n")
    for name, rates in idle.items():
        ratios = [ours / theirs for ours, theirs in zip(rates, idle["fastText"], strict=True)]
        print(
            f"| {name} | {statistics.median(rates):,.0f} ({min(rates):,.0f}-{max(rates):,.0f}) "
            f"| {statistics.median(ratios):.2f} | {ratios[0]:.2f} "
            f"| {statistics.median(rates) / statistics.median(busy[name]):.2f} "
            f"| {1000 * statistics.median(alone[name]):.2f} |",
            flush=True,
        )


def large_models(data: Path, checkpoint: str, language: str) -> None:
    """A checkpoint on XLM-R base as it is and exported, beside plain XLM-R through `pipeline`, on a dev split."""
    from transformers import pipeline

    from ecmag.export.onnx_export import export

    texts, labels = read(data / "fire2021" / language / "dev.tsv")
    print("| Path | Dev F1 | Labels as PyTorch's | Comments a second |\n|---|---|---|---|")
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
    parser.add_argument("--model", default="small")
    parser.add_argument("--tfidf", action="store_true", help="time that peer too, which takes minutes to train")
    parser.add_argument("--large", metavar="CHECKPOINT", help="time this checkpoint on XLM-R base instead")
    parser.add_argument("--language", default="kannada", help="that checkpoint's language")
    args = parser.parse_args()
    if args.large:
        large_models(args.data, args.large, args.language)
    else:
        small_models(args.data, args.model, with_tfidf=args.tfidf)


if __name__ == "__main__":
    main()
