"""What a user would pick instead of ECMAG, trained on the same labelled rows."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import fasttext
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline, make_union

from ecmag import Classifier
from ecmag.builders.bundled.written import written_comments
from ecmag.builders.data import DataFolder, guide_labels
from ecmag.tables import read_examples
from ecmag.tables.labels import canonical_labels

Predict = Callable[[list[str]], list[str]]


def read(path: Path) -> tuple[list[str], list[str]]:
    """A split's comments, and their labels in ECMAG's names."""
    texts, labels = read_examples(path)
    return texts, canonical_labels(labels)


def small_rows(data: DataFolder) -> tuple[list[str], list[str]]:
    """The labelled comments and the written sentences that `small` learns from."""
    table = pd.concat([data.labelled("train"), written_comments()])
    return list(table.text), guide_labels(table)


def ecmag_model(name: str) -> Predict:
    """ECMAG behind the peers' interface."""
    classifier = Classifier(name)
    return lambda comments: [prediction.label for prediction in classifier.predict(comments)]


def constant(texts: list[str], labels: list[str]) -> Predict:
    """Always the commonest label."""
    commonest = max(set(labels), key=labels.count)
    return lambda comments: [commonest] * len(comments)


def tfidf(texts: list[str], labels: list[str]) -> Predict:
    """Character 1-5-grams and word 1-2-grams, with logistic regression."""
    features = make_union(
        TfidfVectorizer(analyzer="char_wb", ngram_range=(1, 5), min_df=2, sublinear_tf=True),
        # The default pattern cuts Dravidian words at their vowel signs.
        TfidfVectorizer(ngram_range=(1, 2), token_pattern=r"\S+", min_df=2, sublinear_tf=True),
    )
    model = make_pipeline(features, LogisticRegression(C=4, solver="newton-cg", tol=1e-3)).fit(texts, labels)
    return lambda comments: list(model.predict(comments))


def fast_text(texts: list[str], labels: list[str]) -> Predict:
    """Word pairs and character 2-5-grams."""

    def lines(comments: list[str]) -> list[str]:
        return [" ".join(comment.lower().split()) for comment in comments]

    with TemporaryDirectory() as folder:
        path = Path(folder, "train.txt")
        rows = (f"__label__{label} {line}\n" for label, line in zip(labels, lines(texts), strict=True))
        path.write_text("".join(rows), encoding="utf-8")
        settings = {"dim": 50, "epoch": 10, "lr": 0.3, "wordNgrams": 2, "minn": 2, "maxn": 5, "bucket": 500_000}
        model = fasttext.train_supervised(str(path), thread=1, verbose=0, **settings)
    return lambda comments: [best.removeprefix("__label__") for [best] in model.predict(lines(comments))[0]]


PEERS = {"Always the commonest label": constant, "TF-IDF, logistic regression": tfidf, "fastText": fast_text}
