"""F1 of the FIRE models and their peers on the FIRE 2021 test splits."""

import argparse
import os

import numpy as np
from peers import PEERS, ecmag_model

from ecmag.analysis import scores
from ecmag.builders.data import FIRE_LANGUAGES, DataFolder
from ecmag.tables.labels import LABELS


def cells(labels: np.ndarray, answers: np.ndarray) -> list[str]:
    """Weighted precision and recall, then weighted and macro F1 with their 95% intervals."""
    confusion = scores.confusion_matrix(labels, answers, len(LABELS))
    averages, intervals = scores.average_scores(confusion), scores.bootstrap_intervals(confusion)
    f1s = ["{:.3f} ({:.3f}-{:.3f})".format(averages[name], *intervals[name]) for name in ("weighted_f1", "macro_f1")]
    return [f"{averages['weighted_precision']:.3f}", f"{averages['weighted_recall']:.3f}", *f1s]


def main() -> None:
    """Print a Markdown table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=DataFolder, default=os.environ.get("ECMAG_DATA", "."), help="the data folder")
    data = parser.parse_args().data

    print("| Test split | Model | Precision | Recall | Weighted F1 | Macro F1 | Weighted F1, not in train |")
    print("|---" * 7 + "|")
    for language in FIRE_LANGUAGES:
        train, test = data.fire(language, "train"), data.fire(language, "test")
        models = {name: fit(list(train.text), list(train.label)) for name, fit in PEERS.items()}
        models[f"**`fire-{language}`**"] = ecmag_model(f"fire-{language}")
        labels, is_new = test.label.map(LABELS.index).to_numpy(), ~test.text.isin(train.text).to_numpy()
        for name, predict in models.items():
            answers = np.array([*map(LABELS.index, predict(list(test.text)))])
            unseen = scores.summarise(labels[is_new], answers[is_new], len(LABELS))["weighted_f1"]
            print(f"| {' | '.join([language.title(), name, *cells(labels, answers)])} | {unseen:.3f} |", flush=True)


if __name__ == "__main__":
    main()
