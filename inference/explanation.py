"""Why a comment got its label: what happens when each word is left out."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
import regex

from ecmag.inference.classifier import Classifier

BATCH_SIZE = 256

# A flag, a pictograph or a keycap, then its skin tone and whatever is joined to it.
EMOJI_START = r"\p{Regional_Indicator}{1,2}+|\p{Extended_Pictographic}|[#*0-9]\uFE0F?\u20E3"
EMOJI_PART = r"\u200D\p{Extended_Pictographic}?|\p{Grapheme_Cluster_Break=Extend}"
# A run of one emoji counts as one word: leaving out one of five would show nothing.
EMOJI_RUN = rf"(?P<emoji>(?:{EMOJI_START})(?:{EMOJI_PART})*+)(?:(?P=emoji)(?!{EMOJI_PART}))*+"
# People often type "super...padam" or "super,padam" for two words.
GLUED_WORD = r"(?<=[,!…]|\.\.)\p{Letter}"
WORD = regex.compile(rf"{EMOJI_RUN}|\S(?:(?!{EMOJI_START}|{GLUED_WORD})\S)*+")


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


def explain(classifier: Classifier, text: str) -> Explanation:
    """Weigh each word by how far the log-odds of the predicted label fall without it."""
    return next(explain_all(classifier, [text]))


def explain_all(classifier: Classifier, texts: Iterable[str]) -> Iterator[Explanation]:
    """Explain many comments, in order, faster than one by one."""
    remaining = iter(texts)
    while batch := list(islice(remaining, BATCH_SIZE)):
        yield from _explain_batch(classifier, batch)


def _explain_batch(classifier: Classifier, texts: list[str]) -> Iterator[Explanation]:
    def by_label(row: np.ndarray) -> dict[str, float]:
        return dict(zip(classifier.labels, row.tolist(), strict=True))

    tokenizer, branches = classifier.tokenizer, classifier.branch_proba(texts)
    heads = [_head(tokenizer, text) for text in texts]
    preprocess = cache(tokenizer.preprocess)
    places = [_places_to_weigh(head, preprocess, tokenizer.model_max_length) for head in heads]
    # For each comment: itself, then itself without each word.
    trials = [[head, *(leave_out(head, *span) for span in spans)] for head, spans in zip(heads, places, strict=True)]
    results = np.split(classifier.predict_proba(chain(*trials)), np.cumsum(list(map(len, trials)))[:-1])
    for index, (text, head, spans, rows) in enumerate(zip(texts, heads, places, results, strict=True)):
        best = int(rows[0].argmax())
        odds = _log_odds(rows, best)
        weights = {start: drop for (start, _), drop in zip(spans, (odds[0] - odds[1:]).tolist(), strict=True)}
        yield Explanation(
            text=text,
            label=classifier.labels[best],
            confidence=float(rows[0, best]),
            probabilities=by_label(rows[0]),
            words=[Word(hit[0], hit.start(), hit.end(), weights.get(hit.start(), 0.0)) for hit in WORD.finditer(text)],
            branches={name: by_label(votes[index]) for name, votes in branches.items()},
            preprocessed=tokenizer.preprocess(head),
            characters_read=len(head),
        )


def leave_out(text: str, start: int, end: int) -> str:
    """The text without one word. Its neighbours stay apart, even where it was glued to both."""
    return f"{text[:start].rstrip()} {text[end:].lstrip()}".strip()


def _head(tokenizer: Any, text: str) -> str:
    """As much of a comment as the model reads: a start of it that gives the same tokens as the whole."""
    encode = partial(tokenizer.encode, truncation=True)
    tokens = encode(text)
    if len(tokens) < tokenizer.model_max_length:
        return text
    return text[: bisect_left(range(len(text)), True, key=lambda end: encode(text[:end]) == tokens)]


def _places_to_weigh(head: str, preprocess: Callable[[str], str], max_length: int) -> list[tuple[int, int]]:
    # A word that survives preprocessing takes a token or more, which bounds the work on any comment.
    places = (match.span() for match in WORD.finditer(head) if preprocess(match[0]).strip())
    return list(islice(places, min(len(head), max_length)))


def _log_odds(probabilities: np.ndarray, label: int) -> np.ndarray:
    # The other labels are summed, since 1 - p rounds to zero for a confident answer.
    probabilities = probabilities.clip(np.finfo(probabilities.dtype).tiny)
    return np.log(probabilities[:, label]) - np.log(np.delete(probabilities, label, 1).sum(1))
