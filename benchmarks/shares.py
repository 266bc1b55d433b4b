"""Ways to estimate the negative share, on sources resampled to 10-60% negative. With --save, fit the report's own."""

import argparse
import json
import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares, nnls

from ecmag import Classifier
from ecmag.analysis.checked import powered_shares
from ecmag.analysis.correction import CORRECTIONS, Correction
from ecmag.analysis.shares import Shares, estimate_shares, wilson
from ecmag.builders.data import FIRE_LANGUAGES, DataFolder
from ecmag.tables.labels import LABELS

NEGATIVE = LABELS.index("negative")
SHARES = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6)
COMMENTS, CHECKED_ROWS = 1000, 200
KINDS = {
    "Real": ("fire-", "hope-", "youtube-"),
    "Model-written": ("written-", "retold-"),
    "People's labels": ("people-",),
}
ROUNDS = 8  # more change little, and each is a pass over the file
# The model has learned from each dev source's own kin, so these sources flatter it. On sources that it had never seen,
# an n-gram model's negative share was out by up to 0.13, so the interval is never narrower than a poll of 40 gives.
POLL_SIZES, LEAST_COVERAGE = (40, 35, 30, 25, 20, 15, 10), 0.9
# A report leads with the negative share.
LABEL_IMPORTANCE = np.array([2 if label == "negative" else 1 for label in LABELS])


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


def load_sources(data: DataFolder, classifier: Classifier) -> dict[str, Source]:
    """Each source of the dev split, and FIRE's dev splits with their volunteers' labels."""
    dev = data.labelled("dev")
    dev["label"] = dev.label.mask(dev.language.isin(["hindi", "other"]), "other_language")
    tables = {name: table for name, table in dev.groupby("source") if name != "written-hindi"}
    for language in FIRE_LANGUAGES:
        fire = data.fire(language, "dev")
        tables[f"people-{language}"] = fire[fire.label != "other_language"]  # which there takes in English
    return {
        name: Source(np.array(list(map(LABELS.index, table.label))), classifier.predict_proba(table.text))
        for name, table in tables.items()
    }


def of_kind(sources: dict[str, Source], kind: str) -> list[str]:
    """The names of one kind's sources."""
    return [name for name in sources if name.startswith(KINDS[kind])]


def fit(sources: dict[str, Source]) -> Correction:
    """The sharpness and priors with the least squared error in all shares. Real and written sources count equally."""
    cases = []
    for names in (of_kind(sources, "Real"), of_kind(sources, "Model-written")):
        for labels, probabilities in map(sources.get, names):
            is_negative = labels == NEGATIVE
            odds = [(share / is_negative.sum(), (1 - share) / (~is_negative).sum()) for share in (0.05, 0.35, 0.7)]
            weights = np.array([np.where(is_negative, *pair) for pair in odds])
            cases.append((probabilities, weights, weights @ np.eye(len(LABELS))[labels], len(names) ** -0.5))

    def errors(settings: np.ndarray) -> np.ndarray:
        found = [0.003 * settings[1:]]  # the priors' scale is free, and this pins it
        for probabilities, weights, truths, importance in cases:
            likelihoods, shares = probabilities ** settings[0] / np.exp(settings[1:]), np.ones_like(truths)
            for _ in range(ROUNDS):
                shares = shares * (weights / (shares @ likelihoods.T) @ likelihoods)
            found.append(importance * (LABEL_IMPORTANCE * (shares - truths)).ravel())
        return np.concatenate(found)

    sharpness, *logs = least_squares(errors, [1, *np.zeros(len(LABELS))], ftol=1e-4).x
    priors = (np.exp(logs) / np.exp(logs).sum()).round(4).tolist()
    correction = Correction(dict(zip(LABELS, priors, strict=True)), round(float(sharpness), 3), ROUNDS)
    real = [sources[name] for name in of_kind(sources, "Real")]
    explained = [np.corrcoef(labels == NEGATIVE, answers[:, NEGATIVE])[0, 1] ** 2 for labels, answers in real]
    return correction._replace(information=round(float(np.mean(explained)), 2))


def estimate(trial: Source, correction: Correction) -> Shares:
    """What a report makes of these probabilities."""
    likelihoods, size = correction.likelihoods(trial.probabilities, LABELS), len(trial.labels)
    batch = likelihoods, trial.probabilities.argmax(1), np.zeros(size, int), np.ones(size)
    return estimate_shares(lambda: [batch], 1, len(LABELS), correction)


def rivals(sources: dict[str, Source]) -> dict[str, Callable[[Source], np.ndarray]]:
    """The usual estimators, fitted to these sources."""
    known = [sources[name] for kind in ("Real", "Model-written") for name in of_kind(sources, kind)]
    labels, probabilities = map(np.concatenate, zip(*known, strict=True))
    answers = np.eye(len(LABELS))[probabilities.argmax(1)]
    confusion = np.array([answers[labels == label].mean(0) for label in range(len(LABELS))]).T
    usual = Correction(dict(zip(LABELS, probabilities.mean(0), strict=True)), rounds=30)
    return {
        "Counting labels": lambda trial: estimate(trial, Correction()).estimates[0],
        "Mean probability": lambda trial: trial.probabilities.mean(0),
        "Counts adjusted by the confusion matrix": lambda trial: nnls(
            confusion, estimate(trial, Correction()).estimates[0]
        )[0],
        "The usual EM": lambda trial: estimate(trial, usual).estimates[0],
    }


def coverage(results: list[tuple[Shares, np.ndarray]], poll_size: float, label: int = NEGATIVE) -> float:
    """How often the interval holds the true share."""
    polled = (replace(shares, correction=shares.correction._replace(poll_size=poll_size)) for shares, _ in results)
    lows, highs = np.array([shares.intervals()[:, 0, label] for shares in polled]).T
    truths = np.array([truth[label] for _, truth in results])
    return float(((lows <= truths) & (truths <= highs)).mean())


def compare(sources: dict[str, Source]) -> float:
    """Print each estimator's errors with the source under test left out of its fitting, and return the poll size."""
    errors: dict[str, dict[str, list[np.ndarray]]] = defaultdict(lambda: defaultdict(list))
    results = defaultdict(list)
    for kind in KINDS:
        for name in of_kind(sources, kind):
            others = {other: source for other, source in sources.items() if other != name}
            correction, methods = fit(others), rivals(others)
            for trial in sources[name].trials(repeats=10):
                results[kind].append((estimate(trial, correction), trial.shares()))
                found = {method: guess(trial) for method, guess in methods.items()}
                for method, shares in (found | {"**The report**": results[kind][-1][0].estimates[0]}).items():
                    errors[method][kind].append(shares - trial.shares())

    print(f"| Mean error in the negative share (and the positive) | {' | '.join(KINDS)} | Real, at 10% | At 60% |")
    print("|---" * 6 + "|")
    for method, kinds in errors.items():
        cells = ["{1:.3f} ({0:.3f})".format(*np.abs(found).mean(0)) for found in kinds.values()]
        by_share = np.reshape(kinds["Real"], (-1, len(SHARES), 10, len(LABELS))).mean((0, 2))[:, NEGATIVE] + SHARES
        print(f"| {method} | {' | '.join(cells)} | {by_share[0]:.0%} | {by_share[-1]:.0%} |")

    def poll_size_for(found: dict[str, list]) -> float:
        enough = (size for size in POLL_SIZES if all(coverage(kind, size) >= LEAST_COVERAGE for kind in found.values()))
        return next(enough, POLL_SIZES[-1])

    # The width, too, is chosen without the source under test.
    covered = []
    for start in range(0, len(results["Real"]), step := 10 * len(SHARES)):
        rest = results | {"Real": results["Real"][:start] + results["Real"][start + step :]}
        covered.append(coverage(results["Real"][start : start + step], poll_size_for(rest)))
    size = poll_size_for(results)
    cells = [f"{coverage(kind, size):.0%} ({coverage(kind, size, 0):.0%})" for kind in results.values()]
    print(f"| The truth is in the report's interval | {' | '.join(cells)} | | |")
    print(f"\nPoll size {size}. With it chosen without the real source under test, coverage is {np.mean(covered):.0%}.")
    return size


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
    parser.add_argument("--save", action="store_true", help=f"keep the fit in analysis/{CORRECTIONS.name}")
    args = parser.parse_args()
    sources = load_sources(args.data, Classifier(args.model))
    correction = fit(sources)._replace(poll_size=compare(sources))
    check_intervals(sources)
    if args.save:
        fitted = json.loads(CORRECTIONS.read_text("utf-8")) | {args.model: correction._asdict()}
        CORRECTIONS.write_text(json.dumps(fitted, indent=2) + "\n", "utf-8")


if __name__ == "__main__":
    main()
