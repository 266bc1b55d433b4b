"""Chooses the bundled model for some comments: by their script, or else by the letters of their non-English words."""

import random
import re
import unicodedata
from collections import Counter
from collections.abc import Container, Sequence
from functools import cache
from pathlib import Path
from zlib import crc32

import numpy as np

from ecmag import LANGUAGES
from ecmag.errors import ECMAGError

TABLE_PATH = Path(__file__).parents[1] / "models" / "language.npz"
DEFAULT_LANGUAGE = "tamil"
BUCKETS = 2**16
WEIGHT_STEP = 1 / 8  # the table holds whole numbers of these

MOST_COMMENTS = 600
MOST_CHARACTERS = 300
LIKELY, SURE = 0.6, 0.9  # the probability at which a comment votes, and at which it counts towards a mix
NOISE_SHARE = 0.05  # of all comments: names and slips give this many votes even in an English file
MIXED_SHARE = 0.2  # of the sure comments: fewer than this are the strays that any video's comments hold

# Two letters in a row, since a lone one is usually the eye of an emoticon.
SCRIPTS = {"tamil": "[\u0b82-\u0bd7]{2,}", "malayalam": "[\u0d02-\u0d7f]{2,}", "kannada": "[\u0c82-\u0cd6]{2,}"}
ADDRESS = re.compile(r"(?:https?://|www\.|@)\S+")
STRETCH = re.compile(r"(.)\1\1+")


def choose_language(texts: Sequence[str]) -> str:
    """The language of most of the comments, or Tamil with nothing to go by. A plain mix is an error."""
    drawn = random.Random(0).sample(range(len(texts)), min(len(texts), MOST_COMMENTS))
    guesses = [_guess(text) for at in drawn if (text := clean(texts[at]))]
    noise = NOISE_SHARE * len(guesses)

    sure = Counter(language for language, probability in guesses if probability >= SURE)
    strays = sure.total() - max(sure.values(), default=0)
    if strays > 1 + max(MIXED_SHARE * sure.total(), noise):
        shares = ", ".join(f"{count / sure.total():.0%} {language.title()}" for language, count in sure.most_common())
        raise ECMAGError(
            f"Expected comments in one language, but those whose language is clear are {shares}. "
            f"Split them by language, or choose one model for all with --model ({', '.join(LANGUAGES)})."
        )

    votes = {language: sum(p for guess, p in guesses if guess == language and p >= LIKELY) for language in LANGUAGES}
    winner = max(votes, key=votes.__getitem__)
    # A small file needs more than its share, or one stray name would settle it.
    return winner if votes[winner] > max(noise, len(guesses) ** 0.5 / 2) else DEFAULT_LANGUAGE


def clean(text: str) -> str:
    """The start of a comment in plain lower case, without links and handles."""
    return ADDRESS.sub(" ", unicodedata.normalize("NFKC", text[:MOST_CHARACTERS]).lower()).strip()


def script_language(text: str) -> str | None:
    """The language whose script the text uses most, if it uses any of the three."""
    letters = {language: sum(map(len, re.findall(run, text))) for language, run in SCRIPTS.items()}
    return max(letters, key=letters.__getitem__) if any(letters.values()) else None


def hash_features(text: str, english: Container[str]) -> list[int]:
    """The table's rows for a cleaned comment: its non-English words, whole and as runs of two to five letters."""
    features = set()
    for typed in re.findall("[a-z]{2,}", text):
        word = STRETCH.sub(r"\1\1", typed)
        if word not in english and STRETCH.sub(r"\1", typed) not in english:
            padded = f" {word} ".encode()
            features.add(padded)
            features.update(padded[at : at + size] for size in range(2, 6) for at in range(len(padded) - size + 1))
    return sorted(crc32(feature) % BUCKETS for feature in features)


def _guess(text: str) -> tuple[str, float]:
    """A comment's likeliest language of the three, and its probability."""
    if language := script_language(text):
        return language, 1.0
    weights, english = _load_table()
    rows = hash_features(text, english)
    if not rows:
        return DEFAULT_LANGUAGE, 0.0
    odds = np.exp(weights[:, rows].sum(axis=1) * WEIGHT_STEP / np.sqrt(len(rows)))
    best = odds[: len(LANGUAGES)].argmax()  # the last class is any other language
    return LANGUAGES[best], float(odds[best] / odds.sum())


@cache
def _load_table() -> tuple[np.ndarray, frozenset[str]]:
    with np.load(TABLE_PATH) as arrays:
        return arrays["weights"], frozenset(arrays["english"].item().decode().split())
