"""The word pairs and the word counts that a transliterator learns from."""

import re
from collections import Counter

from ecmag.builders.data import DataFolder
from ecmag.preprocessing.transliteration_script import Script


def read_word_pairs(data: DataFolder, language: str) -> Counter[tuple[str, str]]:
    """How often each (roman, native) pair occurs in the training lists."""
    script = Script(language)
    pairs: Counter[tuple[str, str]] = Counter()
    for roman, native in data.word_pairs(language):
        words = script.find_words(native)
        if len(words) == 1 and re.fullmatch("[a-z]+", roman):
            pairs[roman, words[0]] += 1
    return pairs


def count_native_words(data: DataFolder, language: str) -> Counter[str]:
    """How many of the training comments, labelled or not, hold each native word."""
    comments = data.labelled_texts(language) + data.unlabelled(language)
    find_words = Script(language).find_words
    return Counter(word for text in comments if not text.isascii() for word in dict.fromkeys(find_words(text)))


def count_roman_words(data: DataFolder, language: str) -> Counter[str]:
    """How often each Latin-script word occurs in the labelled training comments."""
    return Counter(re.findall("[a-z]+", " ".join(data.labelled_texts(language)).lower()))
