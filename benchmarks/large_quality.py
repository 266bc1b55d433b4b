"""`large` beside `small`: on each source and language of the dev split, and on each kind of sentence."""

import argparse
import csv
import os

import numpy as np
import pandas as pd
from peers import ecmag_model
from quality import SENTENCES, by_kind, by_source, print_table
from sklearn.metrics import f1_score

from ecmag import Classifier
from ecmag.analysis.scores import calibration_error
from ecmag.builders.bundled.table import OUR_LANGUAGES
from ecmag.builders.data import DataFolder, guide_labels

MODELS = ("small", "large")


def dev_scores(dev: pd.DataFrame, model: str) -> pd.Series:
    """Weighted F1 by source and by language, and the calibration error of the real rows, from one pass."""
    classifier, is_real = Classifier(model), dev.source.map(DataFolder.is_real).to_numpy()
    probabilities, truth = classifier.predict_proba(dev.text), np.array(guide_labels(dev))
    answers, languages = np.array(classifier.labels)[probabilities.argmax(1)], dev.groupby("language").indices
    scores = {
        f"All {name.title()}": f1_score(truth[languages[name]], answers[languages[name]], average="weighted")
        for name in OUR_LANGUAGES
    }
    numbers = [*map(classifier.labels.index, truth[is_real])]
    scores["Calibration error, real rows"] = calibration_error(numbers, probabilities[is_real])
    return pd.concat([by_source(dev, lambda texts: list(answers)), pd.Series(scores)])


def main() -> None:
    """Print Markdown tables."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=DataFolder, default=os.environ.get("ECMAG_DATA", "."), help="the data folder")
    parser.add_argument("--sentences", choices=["dev", "test"], default="dev", help="test is for a finished model")
    args = parser.parse_args()
    sentences = pd.read_csv(SENTENCES / f"kinds-{args.sentences}.tsv", sep="\t", quoting=csv.QUOTE_NONE)
    print_table("Share right", {f"`{name}`": by_kind(sentences, ecmag_model(name)) for name in MODELS})
    print_table("Weighted F1", {f"`{name}`": dev_scores(args.data.labelled("dev"), name) for name in MODELS})


if __name__ == "__main__":
    main()
