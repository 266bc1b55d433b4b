"""Weighing words by leaving each out in turn."""

from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np

from ecmag.inference.typed_words import Span, leave_out

# A longer comment is weighed in passages of at most this many words, which keeps the time linear.
PASSAGE_WORDS = 32


def weigh_words(
    predict_proba: Callable[[list[str]], np.ndarray], comments: list[tuple[str, list[Span]]], labels: np.ndarray
) -> list[list[float]]:
    """For each comment, and each of its words: how far the log-odds of its label fall without that word."""
    trials, wholes, sizes = list[str](), [], []
    for text, spans in comments:
        first = len(trials)
        for passage, words in _passages(text, spans):
            wholes += [len(trials)] * (1 + len(words))
            trials += [passage, *(leave_out(passage, start, end) for start, end in words)]
        sizes.append(len(trials) - first)
    odds, whole = _log_odds(predict_proba(trials), labels.repeat(sizes)), np.array(wholes, int)
    falls = (odds[whole] - odds)[whole != np.arange(len(whole))].tolist()
    bounds = np.cumsum([0, *(len(spans) for _, spans in comments)]).tolist()
    return [falls[start:end] for start, end in pairwise(bounds)]


def _passages(text: str, spans: list[Span]) -> Iterator[tuple[str, list[Span]]]:
    """Passages of equal size, each with its words' places in it."""
    count = -(-len(spans) // PASSAGE_WORDS)
    for number in range(count):
        words = spans[number * len(spans) // count : (number + 1) * len(spans) // count]
        offset = words[0][0]
        yield text[offset : words[-1][1]], [(start - offset, end - offset) for start, end in words] if offset else words


def _log_odds(probabilities: np.ndarray, labels: np.ndarray) -> np.ndarray:
    # The other labels are summed, since 1 - p rounds to zero for a confident answer.
    probabilities = probabilities.clip(np.finfo(probabilities.dtype).tiny)
    is_label = np.arange(probabilities.shape[1]) == labels[:, None]
    return np.log(probabilities[is_label]) - np.log(probabilities.sum(1, where=~is_label))
