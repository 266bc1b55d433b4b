"""Ways to estimate the negative share, on sources resampled to 10-60% negative. With --save, fit the report's own."""

import argparse
import json
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np
from scipy.optimize import nnls

from ecmag import Classifier
from ecmag.analysis.checked import powered_shares
from ecmag.analysis.correction import CORRECTIONS, Correction
from ecmag.analysis.shares import Shares, estimate_shares, wilson
from ecmag.builders.data import FIRE_LANGUAGES, DataFolder, guide_labels
from ecmag.tables.labels import LABELS

NEGATIVE = LABELS.index("negative")
SHARES = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6)
COMMENTS, CHECKED_ROWS = 1000, 200
KINDS = {
    "Real": ("fire-", "hope-", "youtube-"),
    "Model-written": ("written-", "retold-"),
    "People's labels": ("people-",),
}
REPEATS = 10
OURS = "**The report**"
# The fit must hold at each of these shares of each label, and in a part of this many comments.
FITTED_SHARES = {"negative": (0.05, 0.35, 0.7), "positive": (0.05, 0.8), "neutral": (0.05, 0.7), "mixed": (0.01, 0.2)}
FITTED_SIZE = 100
# The model has learned from each dev source's own kin. On real sources that it has never seen, an n-gram model gets
# about half as many comments wrong again, so a margin is that much more than what holds most of the errors here.
HELD, NEW_SOURCE = 0.9, 1.5


class Source(NamedTuple):
    """Some comments' true labels, and a model's probabilities for them."""

    labels: np.ndarray
    probabilities: np.ndarray

    def trials(self, repeats: int, size: int = COMMENTS) -> Iterator["Source"]:
        """Resamples with each share of negative comments, and the other labels in their own proportions."""
        generator, is_negative = np.random.default_rng(0), self.labels == NEGATIVE
        for share in np.repeat(SHARES, repeats):
            negatives = round(share * size)
            rows = [generator.choice(np.flatnonzero(is_negative), negatives)]
            rows.append(generator.choice(np.flatnonzero(~is_negative), size - negatives))
            yield Source(*(array[np.concatenate(rows)] for array in self))

    def shares(self) -> np.ndarray:
        """Each label's true share."""
        return np.bincount(self.labels, minlength=len(LABELS)) / len(self.labels)

    def weightings(self) -> Iterator[np.ndarray]:
        """Weights that give the comments each of FITTED_SHARES."""
        for label, shares in FITTED_SHARES.items():
            has_label = self.labels == LABELS.index(label)
            for share in shares:
                yield np.where(has_label, share / has_label.sum(), (1 - share) / (~has_label).sum())


def load_sources(data: DataFolder, classifier: Classifier) -> dict[str, Source]:
    """Each source of the dev split, and FIRE's dev splits with their volunteers' labels."""
    dev = data.labelled("dev")
    dev["label"] = guide_labels(dev)
    tables = {name: table for name, table in dev.groupby("source") if name != "written-hindi"}
    for language in FIRE_LANGUAGES:
        fire = data.fire(language, "dev")
        tables[f"people-{language}"] = fire[fire.label != "other_language"]  # which there takes in English
    return {
        name: Source(np.array(list(map(LABELS.index, table.label))), classifier.predict_proba(table.text))
        for name, table in tables.items()
    }


def of_kind(sources: Iterable[str], kind: str) -> list[str]:
    """The names of one kind's sources."""
    return [name for name in sources if name.startswith(KINDS[kind])]


def fit(sources: dict[str, Source]) -> Correction:
    """The matrix with the least expected squared error, and as yet no margins. Real and written count equally."""
    products, targets = np.zeros((2, len(LABELS), len(LABELS)))
    for names in (of_kind(sources, "Real"), of_kind(sources, "Model-written")):
        for source in (sources[name] for name in names):
            answers, truths = np.eye(len(LABELS))[[source.probabilities.argmax(1), source.labels]]
            for weights in source.weightings():
                # The first term is for the source's bias, and the second for chance.
                means, weighted = weights @ answers, answers.T * weights / FITTED_SIZE
                products += (np.outer(means, means) + weighted @ answers) / len(names)
                targets += (np.outer(means, weights @ truths) + weighted @ truths) / len(names)
    real = [sources[name] for name in of_kind(sources, "Real")]
    explained = [np.corrcoef(labels == NEGATIVE, answers.argmax(1) == NEGATIVE)[0, 1] ** 2 for labels, answers in real]
    matrix = np.linalg.solve(products, targets)
    # Too few comments here are in another language to learn from, and the model is seldom wrong about it.
    matrix[LABELS.index("other_language")] = np.eye(len(LABELS))[LABELS.index("other_language")]
    return Correction(matrix, np.zeros(len(LABELS)), float(np.mean(explained)))


def estimate(trial: Source, correction: Correction | None) -> Shares:
    """What a report makes of these probabilities."""
    size = len(trial.labels)
    return estimate_shares(
        [(trial.probabilities.argmax(1), np.zeros(size, int), np.ones(size))], 1, len(LABELS), correction
    )


def estimators(sources: dict[str, Source]) -> dict[str, Callable[[Source], np.ndarray]]:
    """The usual ways and the report's, fitted to these sources."""
    known = [sources[name] for kind in ("Real", "Model-written") for name in of_kind(sources, kind)]
    labels, probabilities = map(np.concatenate, zip(*known, strict=True))
    answers, correction = np.eye(len(LABELS))[probabilities.argmax(1)], fit(sources)
    confusion = np.array([answers[labels == label].mean(0) for label in range(len(LABELS))]).T

    def count(trial: Source) -> np.ndarray:
        return estimate(trial, None).estimates[0]

    def expectation_maximisation(trial: Source) -> np.ndarray:
        likelihoods, shares = trial.probabilities / probabilities.mean(0), np.ones(len(LABELS))
        for _ in range(30):
            shares = shares * (likelihoods.T / (likelihoods @ shares)).mean(1)
        return shares

    return {
        "Counting labels": count,
        "Mean probability": lambda trial: trial.probabilities.mean(0),
        "Counts adjusted by the confusion matrix": lambda trial: nnls(confusion, count(trial))[0],
        "EM": expectation_maximisation,
        OURS: lambda trial: estimate(trial, correction).estimates[0],
    }


def without(sources: dict, name: str) -> dict:
    """All but the source under test."""
    return {other: source for other, source in sources.items() if other != name}


def measure_errors(sources: dict[str, Source]) -> dict[str, dict[str, np.ndarray]]:
    """For each estimator and source, a row of errors for each trial."""
    errors: dict[str, dict[str, np.ndarray]] = defaultdict(dict)
    for name, source in sources.items():
        trials = list(source.trials(REPEATS))
        for method, guess in estimators(without(sources, name)).items():
            errors[method][name] = np.array([guess(trial) - trial.shares() for trial in trials])
    return errors


def margins(errors: dict[str, np.ndarray]) -> np.ndarray:
    """Each label's margin, from the report's errors on some sources."""
    real, written = (np.abs([errors[name] for name in of_kind(errors, kind)]) for kind in ("Real", "Model-written"))
    return np.maximum(NEW_SOURCE * np.quantile(real, HELD, (0, 1)), np.quantile(written, HELD, (0, 1)))


def compare(sources: dict[str, Source], errors: dict[str, dict[str, np.ndarray]]) -> None:
    """Print each estimator's errors, and how often the report's interval holds the truth."""
    print(f"| Mean error in the negative (positive) share | {' | '.join(KINDS)} | Real 10% shows as | 60% |")
    print("|---" * 6 + "|")
    for method, found in errors.items():
        kinds = [np.array([found[name] for name in of_kind(sources, kind)]) for kind in KINDS]
        cells = ["{1:.3f} ({0:.3f})".format(*np.abs(kind).mean((0, 1))) for kind in kinds]
        shown = kinds[0][..., NEGATIVE].mean(0).reshape(len(SHARES), REPEATS).mean(1) + SHARES
        print(f"| {method} | {' | '.join(cells)} | {shown[0]:.0%} | {shown[-1]:.0%} |")

    def coverage(name: str) -> np.ndarray:
        correction = fit(without(sources, name))._replace(margins=margins(without(errors[OURS], name)))
        found = [
            (*estimate(trial, correction).intervals()[:, 0], trial.shares()) for trial in sources[name].trials(REPEATS)
        ]
        return np.mean([(lows <= truths) & (truths <= highs) for lows, highs, truths in found], 0)

    cells = ["{1:.0%} ({0:.0%})".format(*np.mean(list(map(coverage, of_kind(sources, kind))), 0)) for kind in KINDS]
    print(f"| The report's interval holds the truth | {' | '.join(cells)} | | |")


def check_intervals(sources: dict[str, Source]) -> None:
    """Print the coverage and width of --checked's interval for the negative share."""
    print(f"\n| {CHECKED_ROWS} checked rows of 5,000 | Coverage | Width | From those rows alone |\n|---|---|---|---|")
    generator = np.random.default_rng(0)
    for kind in KINDS:
        found = []
        for trial in (trial for name in of_kind(sources, kind) for trial in sources[name].trials(100, size=5000)):
            rows = generator.choice(len(trial.labels), CHECKED_ROWS, replace=False)
            sample, means = Source(*(array[rows] for array in trial)), trial.probabilities.mean(0)
            _, low, high = powered_shares(*sample, means, len(trial.labels))[:, NEGATIVE]
            alone = wilson(sample.shares(), CHECKED_ROWS)[:, NEGATIVE]
            found.append((low <= trial.shares()[NEGATIVE] <= high, high - low, alone[1] - alone[0]))
        print("| {} | {:.1%} | {:.3f} | {:.3f} |".format(kind, *np.mean(found, 0)))


def main() -> None:
    """Print two Markdown tables."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=DataFolder, default=os.environ.get("ECMAG_DATA", "."))
    parser.add_argument("--model", default="small", help="a bundled model that labels as `small` does")
    parser.add_argument("--save", action="store_true", help=f"keep the fit in analysis/resources/{CORRECTIONS.name}")
    args = parser.parse_args()
    sources = load_sources(args.data, Classifier(args.model))
    errors = measure_errors(sources)
    compare(sources, errors)
    check_intervals(sources)
    correction = fit(sources)._replace(margins=margins(errors[OURS]))
    print(
        "\nMargins:",
        ", ".join(f"{label} {margin:.2f}" for label, margin in zip(LABELS, correction.margins, strict=True)),
    )
    if args.save:
        fit_as_lists = {name: np.round(value, 3).tolist() for name, value in correction._asdict().items()}
        fitted = json.loads(CORRECTIONS.read_text("utf-8")) | {args.model: fit_as_lists}
        CORRECTIONS.write_text(json.dumps(fitted) + "\n", "utf-8")


if __name__ == "__main__":
    main()
