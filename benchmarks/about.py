"""How often --about gives each side of a two-sided comment its own sentiment. Tune on tune.tsv alone."""

import argparse
import csv
from pathlib import Path

import numpy as np

from ecmag import Classifier
from ecmag.analysis.about import score_passages
from ecmag.analysis.passages import Names


def answer(classifier: Classifier, text: str, names: list[str], name: str) -> tuple[str, str]:
    """The label for one name when `names` are asked about, and the passage behind it."""
    passage = Names(names).passages(text).get(names.index(name))
    if passage is None:
        return "not found", ""
    return classifier.labels[score_passages(classifier, [passage]).argmax()], passage.text


def main() -> None:
    """Print a Markdown table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("split", nargs="?", default="check", choices=["check", "tune"])
    parser.add_argument("--model", default="small")
    parser.add_argument("--mistakes", action="store_true", help="list them")
    args = parser.parse_args()
    classifier = Classifier(args.model)
    with (Path(__file__).parent / "about" / f"{args.split}.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    sides = {"liked": "positive", "disliked": "negative"}

    def both(row: dict[str, str], side: str) -> tuple[str, str]:
        return answer(classifier, row["text"], [row["liked"], row["disliked"]], row[side])

    def alone(row: dict[str, str], side: str) -> tuple[str, str]:
        return answer(classifier, row["text"], [row[side]], row[side])

    def whole(row: dict[str, str], side: str) -> tuple[str, str]:
        return classifier.predict(row["text"])[0].label, ""

    print("| Method | Names right | Comments with both right | Names not found |\n|---|---|---|---|")
    for method, ask in {"Both names given": both, "One name given": alone, "The whole comment's label": whole}.items():
        answers = np.array([[ask(row, side) for side in sides] for row in rows])
        right, lost = answers[..., 0] == list(sides.values()), answers[..., 0] == "not found"
        print(f"| {method} | {right.mean():.3f} | {right.all(1).mean():.3f} | {lost.mean():.3f} |")
        for row, side in np.argwhere(~right) if args.mistakes and ask is not whole else ():
            print("   ", rows[row][list(sides)[side]], *answers[row, side], rows[row]["text"], sep=" | ")


if __name__ == "__main__":
    main()
