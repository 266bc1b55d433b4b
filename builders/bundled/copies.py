"""Altered copies of comments. The teacher labels each afresh, so a copy need not keep its meaning."""

import random

import pandas as pd

from ecmag.builders.bundled.table import OUR_LANGUAGES, comments
from ecmag.builders.bundled.thesaurus import NEIGHBOURS, Thesaurus
from ecmag.builders.bundled.variation import WORD, to_native
from ecmag.preprocessing.scripts import LANGUAGES

# Tamil has comments enough of its own.
TARGET_SHARES = {"tamil": 1, "malayalam": 3, "kannada": 3, "telugu": 3}


def recombine(shard: pd.DataFrame) -> pd.DataFrame:
    """Cut, splice and thin out comments, each with others of its language."""
    rng = random.Random(int(shard.index[0]))
    neighbours = shard.groupby(["task", "home"]).text.agg(list).to_dict()

    def passage(text: str) -> list[str]:
        words = text.split()
        length = rng.randint(1, 12)
        start = rng.randint(0, max(0, len(words) - length))
        return words[start : start + length]

    def copy(text: str, task: str, home: str) -> str:
        shape, other = rng.random(), passage(rng.choice(neighbours[task, home]))
        if shape < 0.5:
            return " ".join(passage(text) + (other if shape < 0.3 else []))
        words = [word if rng.random() < 0.85 else rng.choice(other or [word]) for word in text.split()]
        return " ".join([word for word in words if rng.random() < 0.85] or words)

    return comments(map(copy, shard.text, shard.task, shard.home), "copy", shard.home, task=shard.task)


def reword(shard: pd.DataFrame, thesaurus: Thesaurus, translated_share: float) -> pd.DataFrame:
    """Swap some words for their neighbours, or all of them for another language's: the four share one word order."""
    rng = random.Random(int(shard.index[0]))
    numbers = {word: number for number, word in enumerate(thesaurus.words)}

    def neighbour(number: int, language: str) -> int:
        rank = min(int(rng.expovariate(0.45)), NEIGHBOURS - 1)
        return thesaurus.neighbours[number, OUR_LANGUAGES.index(language), rank]

    def swap(word: str, home: str, target: str) -> str:
        number, is_english = numbers.get(word.lower()), word.isascii()
        must_change = home != target and not is_english
        if number is None or not (must_change or rng.random() < 0.35):
            return "" if must_change else word
        # By way of another language, a word reaches its synonyms rather than its own inflections.
        if rng.random() < (0.15 if must_change else 0.6):
            number = neighbour(number, rng.choice(OUR_LANGUAGES))
        return thesaurus.words[neighbour(number, "english" if is_english and rng.random() < 0.5 else target)]

    def copy(text: str, home: str, target: str) -> str:
        native = to_native(home)(text) if home in LANGUAGES else text
        return WORD.sub(lambda word: swap(word[0], home, target), native)

    draws = rng.choices([*TARGET_SHARES], [*TARGET_SHARES.values()], k=len(shard))
    targets = [
        draw if home in LANGUAGES and rng.random() < translated_share else home
        for home, draw in zip(shard.home, draws, strict=True)
    ]
    return comments(map(copy, shard.text, shard.home, targets), "copy", targets, task=shard.task)
