"""F1 of the bundled models and their peers on the FIRE 2021 test splits, and on Tamil comments about other topics."""

import argparse
import os
from pathlib import Path

import numpy as np
from peers import PEERS, ecmag_model, read

from ecmag import LANGUAGES
from ecmag.analysis import scores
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
    parser.add_argument("--data", type=Path, default=os.environ.get("ECMAG_DATA", "."), help="holds fire2021/")
    data = parser.parse_args().data

    print("| Data | Model | Precision | Recall | Weighted F1 | Macro F1 | Weighted F1, not in train |")
    print("|---" * 7 + "|")
    for language in LANGUAGES:
        train = read(data / "fire2021" / language / "train.tsv")
        models = {name: fit(*train) for name, fit in PEERS.items()} | {"**ECMAG, bundled**": ecmag_model(language)}
        splits = {f"{language.title()} test": data / "fire2021" / language / "test.tsv"}
        if language == "tamil":
            splits["Tamil, other topics"] = data / "youtube-tamil" / "model-labelled-dev.parquet"
        for split, path in splits.items():
            texts, names = read(path)
            labels, seen = np.array([*map(LABELS.index, names)]), set(train[0])
            is_new = np.array([text not in seen for text in texts])
            for name, predict in models.items():
                answers = np.array([*map(LABELS.index, predict(texts))])
                row = [split, name, *cells(labels, answers), cells(labels[is_new], answers[is_new])[2]]
                print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
