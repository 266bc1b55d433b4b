"""Why a comment got its label: what happens when each word is left out."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain, islice, repeat
from typing import Any, NamedTuple, Protocol

import numpy as np

from ecmag.inference.backends.outputs import Backend
from ecmag.inference.results import Scores
from ecmag.inference.typed_words import word_spans
from ecmag.inference.weighing import weigh_words


class Scorer(Protocol):
    """What explaining needs of a `Classifier`."""

    labels: list[str]
    backend: Backend

    def score(self, texts: list[str]) -> Scores: ...


class Word(NamedTuple):
    """A word as typed, its place in the comment, and how much it adds to the log-odds of the predicted label."""

    text: str
    start: int
    end: int
    weight: float


@dataclass(frozen=True)
class Explanation:
    """A prediction, each word's weight for it, and each branch's own probabilities."""

    text: str
    label: str
    confidence: float
    probabilities: dict[str, float]
    words: list[Word]
    branches: dict[str, dict[str, float]]
    preprocessed: str
    # Less than the length of `text` where the comment is longer than the model reads.
    characters_read: int
    cut: bool
    language: str | None

    @property
    def votes(self) -> dict[str, str]:
        """The label that each branch would give alone."""
        return {name: max(branch, key=branch.__getitem__) for name, branch in self.branches.items()}

    def spans(self) -> Iterator[tuple[str, Word, float]]:
        """For display: the space before each word that was read, the word, and its weight scaled to -1..1."""
        # The floor keeps a comment of weak words from looking decisive.
        scale, end = max([1.0, *(abs(word.weight) for word in self.words)]), 0
        for word in self.words:
            if word.start < self.characters_read:
                yield self.text[end : word.start], word, word.weight / scale
                end = word.end

    def to_dict(self) -> dict[str, Any]:
        """The same in plain types that JSON can hold."""
        return vars(self) | {"words": [word._asdict() for word in self.words], "votes": self.votes}


def explain_all(classifier: Scorer, texts: Iterable[str]) -> Iterator[Explanation]:
    """Explain many comments, in order, faster than one by one: the next batch is made while this one is used."""
    remaining, ready = iter(texts), list[Explanation]()
    with ThreadPoolExecutor(1) as thread:
        while batch := list(islice(remaining, classifier.backend.explained_at_once)):
            coming = thread.submit(list, explain_batch(classifier, batch))
            yield from ready
            ready = coming.result()
    yield from ready


def explain_batch(classifier: Scorer, texts: list[str]) -> Iterator[Explanation]:
    """Explain comments with two calls of the model: one for themselves, and one for them less each word."""

    def by_label(row: np.ndarray) -> dict[str, float]:
        return dict(zip(classifier.labels, row.tolist(), strict=True))

    scores, backend = classifier.score(texts), classifier.backend
    best = scores.probabilities.argmax(1)
    heads = [_head(backend, text) if cut else text for text, cut in zip(texts, scores.cut, strict=True)]
    comments = [(head, word_spans(head)) for head in heads]
    weights = weigh_words(lambda trials: classifier.score(trials).probabilities, comments, best)
    for at, (text, (head, spans), preprocessed) in enumerate(
        zip(texts, comments, backend.preprocess(heads), strict=True)
    ):
        places = word_spans(text) if scores.cut[at] else spans
        weighed = zip(places, chain(weights[at], repeat(0.0)), strict=False)
        yield Explanation(
            text=text,
            label=classifier.labels[best[at]],
            confidence=float(scores.probabilities[at, best[at]]),
            probabilities=by_label(scores.probabilities[at]),
            words=[Word(text[start:end], start, end, weight) for (start, end), weight in weighed],
            branches={name: by_label(votes[at]) for name, votes in scores.branches.items()},
            preprocessed=preprocessed,
            characters_read=len(head),
            cut=bool(scores.cut[at]),
            language=scores.languages[at] if scores.languages else None,
        )


def _head(backend: Backend, text: str) -> str:
    """As much of a comment as the model reads: a start of it that gives the same ids as the whole."""
    ids = backend.encode(text)
    return text[: bisect_left(range(len(text)), True, key=lambda end: backend.encode(text[:end]) == ids)]
