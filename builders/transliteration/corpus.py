"""Reads the word pairs and the native word counts that a transliterator learns from."""

import gzip
import re
from collections import Counter
from pathlib import Path

import pyarrow.parquet as pq

from ecmag.preprocessing.transliteration_script import Script
from ecmag.tables import read_examples


def read_rows(data: Path, language: str, name: str) -> list[list[str]]:
    """The rows of one of a language's word lists."""
    with gzip.open(data / "transliteration" / language / name, "rt", encoding="utf-8") as lines:
        return [line.rstrip("\n").split("," if ".csv" in name else "\t") for line in lines]


def read_word_pairs(data: Path, language: str) -> Counter[tuple[str, str]]:
    """How often each (roman, native) pair occurs in the training lists."""
    rows = [row[1::-1] for row in read_rows(data, language, "dakshina-train.tsv.gz")]
    rows += [row[1::-1] for row in read_rows(data, language, "dakshina-running-text.tsv.gz")]
    rows += read_rows(data, language, "aksharantar-train.csv.gz")
    script = Script(language)
    pairs: Counter[tuple[str, str]] = Counter()
    for roman, native in rows:
        words = script.find_words(native)
        if len(words) == 1 and re.fullmatch("[a-z]+", roman):
            pairs[roman, words[0]] += 1
    return pairs


def count_native_words(data: Path, language: str) -> Counter[str]:
    """How many of the training comments, labelled or not, hold each native word."""
    comments = _read_comments(data, language)
    for path in sorted(data.glob(f"youtube-{language}/unlabelled-*.parquet")):
        comments += pq.read_table(path, columns=["text"])["text"].to_pylist()
    find_words = Script(language).find_words
    return Counter(word for text in comments if not text.isascii() for word in dict.fromkeys(find_words(text)))


def count_roman_words(data: Path, language: str) -> Counter[str]:
    """How often each Latin-script word occurs in the labelled training comments."""
    return Counter(re.findall("[a-z]+", " ".join(_read_comments(data, language)).lower()))


def _read_comments(data: Path, language: str) -> list[str]:
    return read_examples(data / "fire2021" / language / "train.tsv")[0]
