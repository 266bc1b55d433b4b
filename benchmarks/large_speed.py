"""`small`, `large` and plain LaBSE on the same real comments: speed, memory and quality. Each runs in a new process."""

import argparse
import os
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from sklearn.metrics import f1_score

from ecmag import Classifier, model_path
from ecmag.builders.data import DataFolder, guide_labels
from ecmag.checkpoints.bundled import LARGE, MODELS
from ecmag.checkpoints.files import PLAN, read_json

# Each way's model, and its pipeline's batch size. Without one, it is a Classifier.
WAYS = {
    "`small`, `Classifier`": ("small", None),
    "`large`, `Classifier`": ("large", None),
    "`large`, `pipeline`": ("large", 1),
    "LaBSE, `pipeline`": ("LaBSE", 1),
    "LaBSE, `pipeline`, batches of 8": ("LaBSE", 8),
}


def run(model: str, batch_size: int | None, texts: list[str]) -> tuple[list[str], float, float]:
    """The labels, the comments scored in a second once the model is loaded, and the most memory held, in GB."""
    if batch_size is None:
        classifier = Classifier(model, device="cpu")

        def predict(comments: list[str]) -> list[str]:
            return [prediction.label for prediction in classifier.predict(comments)]
    else:
        from transformers import pipeline

        plan = read_json(MODELS / LARGE / PLAN)
        source = (
            {"model": model_path(model)} if model == LARGE else {"model": plan["encoder"], "revision": plan["revision"]}
        )
        classify = pipeline("text-classification", **source, device="cpu", batch_size=batch_size, truncation=True)

        def predict(comments: list[str]) -> list[str]:
            return [answer["label"] for answer in classify(comments)]

    predict(["warm up"])
    start = time.perf_counter()
    labels = predict(texts)
    return labels, len(texts) / (time.perf_counter() - start), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def main() -> None:
    """Print a Markdown table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=DataFolder, default=os.environ.get("ECMAG_DATA", "."), help="the data folder")
    parser.add_argument("--comments", type=int, default=1000)
    parser.add_argument("--written", action="store_true", help="use the model-written reviews instead")
    args = parser.parse_args()
    dev = args.data.labelled("dev")
    dev = dev[dev.source.map(DataFolder.is_written if args.written else DataFolder.is_real)]
    sample = dev.sample(args.comments, random_state=0)
    model_path(LARGE)

    print("| Model | Comments a second | Memory, GB | Weighted F1 |\n" + "|---" * 4 + "|")
    for title, (model, batch_size) in WAYS.items():
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            labels, rate, memory = process.submit(run, model, batch_size, list(sample.text)).result()
        # LaBSE has no trained head here: it only sets the pace.
        quality = "" if model == "LaBSE" else f"{f1_score(guide_labels(sample), labels, average='weighted'):.3f}"
        print(f"| {title} | {rate:,.0f} | {memory:.1f} | {quality} |", flush=True)


if __name__ == "__main__":
    main()
