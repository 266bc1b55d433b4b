"""Tells English from romanised words, and lets ekphrasis's English tools touch only the first."""

import gzip
import json
import re
from collections import Counter
from collections.abc import Mapping
from itertools import product
from typing import Any

from .paper_dependencies import Pdist, Segmenter, SpellCorrector

LONGEST_WORD = 40  # nothing longer is corrected or segmented, which keeps the time linear
COMMON = 4_000  # uses in a billion words
VERY_COMMON = 50_000
SHORTEST_TYPO = 5
SURELY_ENGLISH = 4.0  # log-odds, in nats
ELONGATION = re.compile(r"([a-z])\1{2,}", re.IGNORECASE)
VOWELS = re.compile("[aeiouy]")


def trigrams(word: str) -> list[str]:
    """A word's runs of three letters, with its ends marked."""
    marked = f"^{word}$"
    return [marked[start : start + 3] for start in range(len(word))]


def english_odds(word: str, trigram_odds: Mapping[str, float]) -> float:
    """The log-odds that a spelling is English rather than romanised."""
    return sum(trigram_odds.get(trigram, 0.0) for trigram in trigrams(word))


class TypoCorrector(SpellCorrector):
    """ekphrasis's corrector on our counts. Its own `__init__` would download others."""

    def __init__(self, counts: Mapping[str, int]) -> None:
        self.WORDS = Counter({word: count for word, count in counts.items() if count >= COMMON})
        self.N = self.WORDS.total()

    def intended(self, word: str) -> str | None:
        """The word that is one likely slip away: swapped letters first, then the commonest."""
        candidates = [known for known in self.known(self.edit_step(word)) if self._is_slip(word, known)]
        return max(candidates, key=lambda known: (sorted(known) == sorted(word), self.P(known), known), default=None)

    @staticmethod
    def _is_slip(typed: str, known: str) -> bool:
        if typed == known or typed[0] != known[0]:
            return False
        if typed[:-1] in (known, known[:-1]):  # "levelu" and "stepe" have Dravidian endings
            return typed[-1] == typed[-2]
        same_consonants = VOWELS.sub("", typed) == VOWELS.sub("", known)
        return same_consonants or set(typed) == set(known)


class HashtagSegmenter(Segmenter):
    """ekphrasis's segmenter on our counts. Its own `__init__` would download others."""

    def __init__(self, counts: Mapping[str, int]) -> None:
        self.L = 20
        self.Pw = Pdist(counts, unk_func=self.unk_probability)
        self.P2w: dict[str, int] = {}

    def find_segment(self, text: str, prev: str = "") -> Any:
        # With no word pairs the previous word changes nothing, and leaving it out lets the cache work.
        return super().find_segment(text)


class Lexicon:
    """The word statistics of English and of one language's comments, or of all of them."""

    def __init__(self, statistics_file: bytes, language: str | None) -> None:
        statistics = json.loads(gzip.decompress(statistics_file))
        self._trigram_odds = statistics["trigram_odds"]
        self._english = self._unpack(statistics["english"])
        self._romanised: dict[str, int] = {}
        self.ambiguous: set[str] = set()
        for name in [language] if language else statistics["romanised"]:
            self._romanised |= self._unpack(statistics["romanised"][name])
            self.ambiguous.update(statistics["ambiguous"][name])
        self._counts = self._english | self._romanised
        self._corrector, self._segmenter = TypoCorrector(self._english), HashtagSegmenter(self._counts)

    def is_english(self, word: str) -> bool:
        """Whether a lower-case word is in the dictionary, or is an abbreviation such as "bgm"."""
        return word not in self._romanised and (word in self._english or not VOWELS.search(word))

    def correct(self, word: str) -> str:
        """Mend a misspelt English word, and leave every other."""
        if word in self._counts or not SHORTEST_TYPO <= len(word) <= LONGEST_WORD:
            return word
        if english_odds(word, self._trigram_odds) < SURELY_ENGLISH:
            return word
        return self._corrector.intended(word) or word

    def shorten(self, word: str) -> str:
        """Undo elongation: "goooood" is "good", and "semmmmaaaa" is "semma"."""
        parts = ELONGATION.split(word)  # every second part is a stretched letter
        if len(parts) <= 9:
            choices = [(part * 2, part) if index % 2 else (part,) for index, part in enumerate(parts)]
            best = max(map("".join, product(*choices)), key=self._plausibility)
            if best.lower() in self._counts:
                return best
        return ELONGATION.sub(lambda run: run[1] * (1 if run.end() == len(word) else 2), word)

    def segment(self, word: str) -> list[str]:
        """The words that were run together in a hashtag, if all of them are known."""
        if word in self._counts or len(word) > LONGEST_WORD:
            return [word]
        parts = self._segmenter.find_segment(word)[1]
        return parts if all(map(self._stands_alone, parts)) else [word]

    def _plausibility(self, word: str) -> tuple[int, int]:
        # Of two everyday words the longer wins: "toooo" is "too".
        return min(self._counts.get(word.lower(), 0), 10 * VERY_COMMON), len(word)

    def _stands_alone(self, part: str) -> bool:
        # Short scraps would let any name be cut up: "thal a ivar".
        if len(part) > 3:
            return part in self._counts
        return part == "i" or (len(part) > 1 and self.is_english(part) and self._english.get(part, 0) >= VERY_COMMON)

    @staticmethod
    def _unpack(words_by_count: Mapping[str, str]) -> dict[str, int]:
        return {word: int(count) for count, words in words_by_count.items() for word in words.split()}
