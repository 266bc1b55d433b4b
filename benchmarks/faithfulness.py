"""Does deleting an explanation's top word hurt more than deleting a random one, and how long does explaining take?"""

import argparse
import os
import time
from pathlib import Path

import numpy as np

from ecmag import Classifier
from ecmag.builders.data import FIRE_LANGUAGES
from ecmag.inference.typed_words import leave_out
from ecmag.tables import read_examples


def measure(classifier: Classifier, text: str) -> tuple[float, float, float]:
    """The fall in the label's probability without the top word and without a random one, and the milliseconds."""
    started = time.perf_counter()
    explanation = classifier.explain(text)
    elapsed = time.perf_counter() - started
    words = explanation.words
    without = classifier.predict_proba([leave_out(text, word.start, word.end) for word in words])
    falls = explanation.confidence - without[:, classifier.labels.index(explanation.label)]
    # The mean over every word is what a random word gives, without the noise of drawing one.
    return falls[np.argmax([word.weight for word in words])], falls.mean(), 1000 * elapsed


def main() -> None:
    """Print a Markdown table, with a row for each language's dev split."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=os.environ.get("ECMAG_DATA", "."), help="holds fire2021/")
    parser.add_argument("--languages", nargs="+", choices=FIRE_LANGUAGES, default=FIRE_LANGUAGES)
    parser.add_argument("--model", default="small")
    parser.add_argument("--limit", type=int, help="use only the first so many comments")
    args = parser.parse_args()

    print("| Dev split | Comments | Fall, top word | Fall, random word | Ratio | Mean ms | 99th percentile ms |")
    print("|---|---|---|---|---|---|---|")
    for language in args.languages:
        classifier = Classifier(args.model)
        texts, _ = read_examples(args.data / "fire2021" / language / "dev.tsv")
        classifier.explain("warm up")
        top, random, times = np.transpose([measure(classifier, text) for text in texts[: args.limit] if text])
        print(
            f"| {language.title()} | {len(top):,} | {top.mean():.3f} | {random.mean():.3f} "
            f"| {top.mean() / random.mean():.1f} | {times.mean():.1f} | {np.percentile(times, 99):.1f} |"
        )


if __name__ == "__main__":
    main()
