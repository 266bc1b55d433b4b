"""The same comment typed another way: in the other script, in other spellings, or about someone else."""

import random
import re
from collections import Counter, defaultdict
from functools import cache

import pandas as pd

from ecmag.builders.bundled.table import OUR_LANGUAGES
from ecmag.builders.bundled.written import interchangeable
from ecmag.builders.data import DataFolder
from ecmag.preprocessing.preprocessing_config import STEPS, PreprocessingConfig
from ecmag.preprocessing.preprocessor import Preprocessor
from ecmag.preprocessing.romanisation import romanise
from ecmag.preprocessing.scripts import INDIC, LANGUAGES
from ecmag.preprocessing.transliteration import Transliterator, resource_path

# From a native word to the ways that people type it in Latin letters.
Spellings = dict[str, list[str]]
COMMON_LATIN_WORDS, SPELLINGS_A_WORD = 40_000, 4

WORD = re.compile(f"[a-zA-Z]+|[{INDIC}\u200c\u200d]+")
NATIVE = re.compile(f"[{INDIC}]")
RESPELLINGS = "a:aa aa:a i:ee ee:i u:oo oo:u th:dh dh:th th:d t:d d:t k:g g:k zh:l l:ll ll:l m:mm mm:m kk:k tt:t"
RESPELLINGS += " p:b v:w s:ch ch:s ai:a ai:ei e:a nn:n dh:d th:t u: a:"
SWAPS = [swap.split(":") for swap in RESPELLINGS.split()]
# Where people's habits differ from romanisation by rule: each pattern, its replacement, and how often it applies.
HABITS = [("aa", "a", 0.65), ("ii", "ee", 0.7), ("uu", "oo", 0.6), ("chch", "ch", 0.9), ("thth", "th", 0.9)]
TAMIL_VOICING = [("t(?!h)", "d", 0.9), ("k", "g", 0.7), ("th", "dh", 0.5), ("ch", "s", 0.9)]
LANGUAGE_HABITS = {
    "tamil": [(f"(?<=[aeioun]){hard}(?=[aeiou])", soft, chance) for hard, soft, chance in TAMIL_VOICING]
    + [("^ch", "s", 0.8), ("mp", "mb", 0.9)],
    "malayalam": [("(?<=[tdkhs])$", "u", 0.6), ("(?<=aan)$", "u", 0.8), ("(?<=[aeiou])t(?=[aeiou])", "d", 0.8)],
    "kannada": [("dh", "d", 0.75), ("th", "t", 0.5)],
    "telugu": [("dh", "d", 0.65), ("th", "t", 0.5)],
}


def learn_spellings(data: DataFolder, collected: pd.DataFrame) -> Spellings:
    """People's spellings of native words: the comments' common Latin words, transliterated, then the word lists'."""
    spellings: Spellings = defaultdict(list)
    for language in LANGUAGES:
        texts = collected.text[(collected.home == language) & (collected.kind != "dev")]
        common = Counter(re.findall("[a-z]{3,}", " ".join(texts).lower())).most_common(COMMON_LATIN_WORDS)
        transliterate = Transliterator(resource_path(language)).transliterate_word
        pairs = [[roman, transliterate(roman)] for roman, count in common if count > 1] + data.word_pairs(language)
        for roman, native in pairs:
            if roman not in spellings[native] and len(spellings[native]) < SPELLINGS_A_WORD:
                spellings[native].append(roman)
    return spellings


@cache
def to_native(language: str, *, english_too: bool = False) -> Preprocessor:
    """Writes a comment's romanised words in a language's script, and changes little else."""
    steps = dict.fromkeys(STEPS, False) | {"transliteration": True, "dictionary_check": not english_too}
    return Preprocessor(PreprocessingConfig(preset="paper", language=language, **steps))


class Typist:
    """Retypes comments at random, keeping their meaning."""

    def __init__(self, spellings: Spellings, seed: int) -> None:
        self.spellings, self.rng = spellings, random.Random(seed)
        # A word is swapped for one of its own script, so that the comment's language stays plain.
        self.alternatives: dict[tuple[str, str], list[str]] = {}
        for language in OUR_LANGUAGES:
            for words in interchangeable(language):
                for is_latin in (True, False):
                    alike = [word for word in words if word.isascii() == is_latin]
                    self.alternatives |= {(language, word): alike for word in alike}

    def retype(self, text: str, language: str, *, mixes_scripts: bool = False) -> str:
        """`mixes_scripts` is for a composed sentence, which is more natural in one."""
        if self.rng.random() < 0.6:
            text = WORD.sub(lambda word: self._someone_else(word[0], language), text)
        if language not in LANGUAGES:
            return self._respell(text, 0.1) if self.rng.random() < 0.3 else text
        draw, has_native = self.rng.random(), NATIVE.search(text)
        if draw < (0.55 if has_native else 0.5):
            latin = WORD.sub(lambda word: self._in_latin(word[0], language), text) if has_native else text
            return self._respell(latin, 0.12 if has_native else 0.3)
        if draw < (0.95 if mixes_scripts else 0.7):
            return to_native(language, english_too=self.rng.random() < 0.35)(text)
        return text

    def _someone_else(self, word: str, language: str) -> str:
        return self.rng.choice(self.alternatives.get((language, word.lower()), [word]))

    def _in_latin(self, word: str, language: str) -> str:
        if word.isascii():
            return word
        if word in self.spellings and self.rng.random() < 0.85:
            spellings = self.spellings[word]
            return spellings[min(int(self.rng.expovariate(1)), len(spellings) - 1)]
        word = romanise(word)
        for pattern, replacement, chance in LANGUAGE_HABITS[language] + HABITS:
            if self.rng.random() < chance:
                word = re.sub(pattern, replacement, word)
        return word

    def _respell(self, text: str, chance: float) -> str:
        return " ".join(self._slip(word) if self.rng.random() < chance else word for word in text.lower().split())

    def _slip(self, word: str) -> str:
        # A slip in a short word makes another word: "alla" is not "illa".
        swaps = [(old, new) for old, new in SWAPS if old in word] if len(word) > 3 else []
        if not swaps:
            return word
        old, new = self.rng.choice(swaps)
        return word.replace(old, new, 1) if self.rng.random() < 0.5 else new.join(word.rsplit(old, 1))
