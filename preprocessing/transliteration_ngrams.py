"""A back-off n-gram model of letters and their sounds, read straight from its arrays so that it loads at once."""

from functools import lru_cache
from sys import maxsize

import numpy as np

START, END = "^", "$"
STEPS_PER_NAT = 8  # costs are negative log-probabilities, rounded so that each fits a byte
MOST_READINGS = 8
CACHE_SIZE = 2**16

Reading = tuple[int, int, str]  # cost, the n-gram reached, sounds


class NgramModel:
    """A token is a Latin letter followed by the sounds, if any, that it stands for in a word.

    The n-grams form a trie, stored level by level with siblings sorted. Node 0 is the empty n-gram.
    """

    def __init__(
        self,
        *,
        tokens: np.ndarray,
        last_tokens: np.ndarray,
        child_counts: np.ndarray,
        costs: np.ndarray,
        backoff_costs: np.ndarray,
    ) -> None:
        first_children = np.r_[1, 1 + child_counts.cumsum(dtype=np.int32)]
        parents = np.r_[-1, np.repeat(np.arange(len(child_counts)), child_counts)]
        keys = parents * len(tokens) + last_tokens
        suffixes = np.zeros_like(first_children)  # each n-gram less its first token
        contexts = np.arange(len(keys), dtype=np.int32)  # its longest suffix that has children
        start = first_children[1]
        while start < len(keys):
            level = slice(start, first_children[start])
            suffixes[level] = keys.searchsorted(suffixes[parents[level]] * len(tokens) + last_tokens[level])
            contexts[level] = np.where(child_counts[level], contexts[level], contexts[suffixes[level]])
            start = level.stop
        # A memoryview gives Python one item much faster than an array does.
        self._first_children, self._suffixes, self._contexts = first_children.data, suffixes.data, contexts.data
        self._last_tokens, self._costs, self._backoff_costs = last_tokens.data, costs.data, backoff_costs.data
        self._letters = tokens.astype("U1").astype("S1")[last_tokens].tobytes().decode()
        self._sounds = [token[1:] for token in tokens.tolist()]
        self._start = 1 + tokens.tolist().index(START)
        self._readings = lru_cache(CACHE_SIZE)(self._find_readings)

    def search(self, word: str, *, beam_size: int, beam_nats: int) -> dict[str, int]:
        """The likely sounds of a word, with their costs. The beam drops what costs `beam_nats` more than the best."""
        beam, beam_width = [(0, self._start, "")], beam_nats * STEPS_PER_NAT
        for letter in word + END:
            extended, limit = [], maxsize
            for cost, ngram, sounds in beam:
                if cost > limit:
                    break
                for letter_cost, reached, more in self._readings(ngram, letter):
                    total = cost + letter_cost
                    if total > limit:
                        break
                    if total + beam_width < limit:
                        limit = total + beam_width
                    extended.append((total, reached, sounds + more))
            extended.sort()
            beam = extended[:beam_size]
        return {sounds: cost for cost, _, sounds in reversed(beam) if sounds}

    def _find_readings(self, ngram: int, letter: str) -> tuple[Reading, ...]:
        """The likely readings of a letter after an n-gram, best first."""
        readings = {}
        if ngram:
            backoff = self._backoff_costs[ngram]
            for cost, reached, sounds in self._readings(self._suffixes[ngram], letter):
                readings[sounds] = (cost + backoff, reached, sounds)
        stop = self._first_children[ngram + 1]
        child = self._letters.find(letter, self._first_children[ngram], stop)
        while 0 < child < stop and self._letters[child] == letter:
            sounds = self._sounds[self._last_tokens[child]]
            readings[sounds] = (self._costs[child], self._contexts[child], sounds)
            child += 1
        return tuple(sorted(readings.values())[:MOST_READINGS])
