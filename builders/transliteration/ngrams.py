"""A pruned Kneser-Ney n-gram model of words, packed as `NgramModel` reads it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ecmag.preprocessing.transliteration_ngrams import END, START, STEPS_PER_NAT

ORDER = 6
RAREST_TOKEN = 4  # rarer tokens come from wrong or translated words
DISCOUNTS = np.array([0, 0.85, 1.35, 1.75])  # taken from counts of 0, 1, 2, and 3 or more


@dataclass
class Trie:
    """N-grams, shortest first. Node 0 is the empty one; a parent lacks the last token, and a suffix the first."""

    parents: np.ndarray
    suffixes: np.ndarray
    last_tokens: np.ndarray
    counts: np.ndarray
    levels: list[slice]


def train_ngrams(words: Sequence[Sequence[str]], *, size: int) -> dict[str, np.ndarray]:
    """The arrays of a model of about `size` n-grams, from words that are sequences of tokens."""
    rare = {
        token for token, count in Counter(token for word in words for token in word).items() if count < RAREST_TOKEN
    }
    text = [token for word in words if rare.isdisjoint(word) for token in (START, *word, END)]
    tokens = sorted(set(text))
    token_ids = {token: number for number, token in enumerate(tokens)}
    trie = _count(np.array([token_ids[token] for token in text]), start=token_ids[START])
    probabilities = _smooth(trie)
    kept = _prune(trie, probabilities, size)
    children = np.flatnonzero(kept)[1:]

    def sum_children(values: np.ndarray) -> np.ndarray:
        return np.bincount(trie.parents[children], values, minlength=len(kept))[kept]

    # What pruning took from an n-gram's children goes to its suffix.
    left = 1 - sum_children(probabilities[children])
    left_in_suffix = 1 - sum_children(probabilities[trie.suffixes[children]])
    return {
        "tokens": np.array(tokens),
        "last_tokens": trie.last_tokens[kept].astype(np.uint16),
        "child_counts": sum_children(np.ones(len(children))).astype(np.uint16),
        "costs": to_steps(-np.log(probabilities[kept])),
        "backoff_costs": to_steps(np.log(left_in_suffix.clip(1e-9) / left.clip(1e-9))),
    }


def to_steps(nats: np.ndarray) -> np.ndarray:
    """Round costs to one byte each."""
    return np.round(nats * STEPS_PER_NAT).clip(0, 255).astype(np.uint8)


def _count(text: np.ndarray, *, start: int) -> Trie:
    columns = [np.zeros((4, 1), int)]
    levels = [slice(0, 1)]
    ends = np.arange(len(text))  # where the n-grams of this level end
    nodes = np.zeros_like(text)  # the n-gram of the level before that ends at each place
    for _ in range(ORDER):
        keys = nodes[ends - 1] * (text.max() + 1) + text[ends]
        _, first, inverse, counts = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
        columns.append(np.stack([nodes[ends[first] - 1], nodes[ends[first]], text[ends[first]], counts]))
        nodes = np.full_like(text, -1)
        nodes[ends] = levels[-1].stop + inverse
        levels.append(slice(levels[-1].stop, levels[-1].stop + len(first)))
        ends = np.flatnonzero((np.roll(nodes, 1) >= 0) & (text != start))
    parents, suffixes, last_tokens, counts = np.hstack(columns)
    return Trie(parents, suffixes, last_tokens, counts, levels[1:])


def _smooth(trie: Trie) -> np.ndarray:
    """Each n-gram's probability after its parent, interpolated with its suffix's."""
    contexts = np.bincount(trie.suffixes[1:], minlength=len(trie.counts))
    counts = np.where(contexts > 0, contexts, trie.counts)
    counts[0] = 0
    discounts = DISCOUNTS[counts.clip(max=len(DISCOUNTS) - 1)]
    totals = np.bincount(trie.parents, counts, minlength=len(counts)).clip(1)
    backoffs = np.bincount(trie.parents, discounts, minlength=len(counts)) / totals
    probabilities = np.full(len(counts), 1 / (trie.last_tokens.max() + 1))
    for level in trie.levels:
        parents = trie.parents[level]
        own = (counts[level] - discounts[level]) / totals[parents]
        probabilities[level] = own + backoffs[parents] * probabilities[trie.suffixes[level]]
    return probabilities


def _prune(trie: Trie, probabilities: np.ndarray, size: int) -> np.ndarray:
    """Mark the n-grams that add most to the likelihood, with the shorter ones that they rest on."""
    gains = trie.counts * np.log(probabilities / probabilities[trie.suffixes])
    gains[: trie.levels[0].stop] = np.inf
    for level in reversed(trie.levels):
        np.maximum.at(gains, trie.parents[level], gains[level].copy())
        np.maximum.at(gains, trie.suffixes[level], gains[level].copy())
    return gains >= np.sort(gains)[-size:][0]
