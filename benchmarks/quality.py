"""How right a model is, beside its peers: on each source of the dev split, and on each kind of sentence."""

import argparse
import csv
import os
import random
from pathlib import Path

import numpy as np
import pandas as pd
from peers import Predict, ecmag_model, fast_text, small_rows, tfidf
from sklearn.metrics import f1_score

from ecmag import Classifier
from ecmag.analysis.scores import calibration_error
from ecmag.builders.bundled.table import OUR_LANGUAGES
from ecmag.builders.bundled.variation import WORD
from ecmag.builders.bundled.written import interchangeable
from ecmag.builders.data import DataFolder, guide_labels

SENTENCES = Path(__file__).parent / "sentences"
# Names and groups that no training list holds, to swap in.
UNLISTED = (
    "bhutanese yadav naga mizo khasi bodo konkani tulu bahai sindhi gond maratha",
    "farhan parminder tenzin oindrila bhaskaran zubair lalitha nirmal shoaib gladys debashish meherban",
)


def by_source(dev: pd.DataFrame, predict: Predict) -> pd.Series:
    """Weighted F1 on each source, and its means."""
    table = dev.assign(truth=guide_labels(dev), answer=predict(list(dev.text)))
    f1s = table.groupby("source").apply(lambda rows: f1_score(rows.truth, rows.answer, average="weighted"))
    real, written = f1s[f1s.index.map(DataFolder.is_real)], f1s[f1s.index.map(DataFolder.is_written)]
    return pd.concat(
        [real, pd.Series({"**Real, mean**": real.mean()}), written, pd.Series({"**Written, mean**": written.mean()})]
    )


def by_kind(sentences: pd.DataFrame, predict: Predict) -> pd.Series:
    """The share of each kind's sentences that get their label."""
    right = sentences.label == predict(list(sentences.text))
    return pd.concat([right.groupby(sentences.kind, sort=False).mean(), pd.Series({"**All**": right.mean()})])


def changed_by_swaps(texts: list[str], predict: Predict) -> pd.Series:
    """How often the label changes when a comment's word for a group, or its name, becomes another."""
    rng, changes = random.Random(0), {}
    for title, kind, unlisted in zip(
        ["group", "name"], zip(*map(interchangeable, OUR_LANGUAGES), strict=True), UNLISTED, strict=True
    ):
        listed = sorted({word for words in kind for word in words if word.isascii()})
        found = [(text, word) for text in texts for word in WORD.finditer(text) if word[0].lower() in listed]
        before = np.array(predict([text for text, _ in found]))
        for pool, words in {"a listed one": listed, "an unlisted one": unlisted.split()}.items():
            after = [
                predict([text[: word.start()] + rng.choice(words) + text[word.end() :] for text, word in found])
                for _ in range(5)
            ]
            changes[f"A {title}, for {pool} ({len(found)} places)"] = (before != np.array(after)).mean()
    return pd.Series(changes)


def print_table(title: str, columns: dict[str, pd.Series]) -> None:
    """As Markdown."""
    print(f"\n| {title} | {' | '.join(columns)} |\n" + "|---" * (1 + len(columns)) + "|")
    for name, row in pd.DataFrame(columns).iterrows():
        print(f"| {name} | {' | '.join(f'{figure:.3f}' for figure in row)} |")


def print_languages_and_calibration(dev: pd.DataFrame, model: str) -> None:
    """What the peers do not give."""
    classifier = Classifier(model)
    scores, is_real = classifier.score(dev.text), dev.source.map(DataFolder.is_real).to_numpy()
    recall = (dev.language == scores.languages).groupby(dev.language).mean()
    mean = pd.Series({"**Mean of the five**": recall[list(OUR_LANGUAGES)].mean()})
    print_table("Recall", {model: pd.concat([recall[list(OUR_LANGUAGES)], mean, recall[["hindi"]]])})
    truth = np.array([*map(classifier.labels.index, guide_labels(dev))])
    print(f"\nCalibration error, real rows: {calibration_error(truth[is_real], scores.probabilities[is_real]):.3f}")


def main() -> None:
    """Print Markdown tables."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=DataFolder, default=os.environ.get("ECMAG_DATA", "."), help="the data folder")
    parser.add_argument("--models", nargs="+", default=["small"])
    parser.add_argument("--no-peers", dest="peers", action="store_false", help="they take minutes to train")
    parser.add_argument("--sentences", choices=["dev", "test"], default="dev", help="test is for a finished model")
    args = parser.parse_args()

    dev = args.data.labelled("dev")
    sentences = pd.read_csv(SENTENCES / f"kinds-{args.sentences}.tsv", sep="\t", quoting=csv.QUOTE_NONE)
    real = list(dev.text[dev.source.map(DataFolder.is_real)])
    models = {f"`{name}`": ecmag_model(name) for name in args.models}
    if args.peers:
        rows = small_rows(args.data)
        models |= {"TF-IDF": tfidf(*rows), "fastText": fast_text(*rows)}
    print_table("Weighted F1", {name: by_source(dev, predict) for name, predict in models.items()})
    print_table("Share right", {name: by_kind(sentences, predict) for name, predict in models.items()})
    print_table("Labels changed", {name: changed_by_swaps(real, predict) for name, predict in models.items()})
    for name in args.models:
        print_languages_and_calibration(dev, name)


if __name__ == "__main__":
    main()
