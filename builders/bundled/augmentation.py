"""Altered copies of training comments. The teacher labels each afresh, so a copy need not keep its meaning."""

import random

from ecmag.preprocessing.phonetic import romanise
from ecmag.preprocessing.transliteration import Transliterator
from ecmag.preprocessing.transliteration_text import transliterate_text

RESPELLINGS = "a:aa aa:a i:ee ee:i u:oo oo:u th:dh dh:th th:d t:d d:t k:g g:k zh:l l:ll ll:l m:mm mm:m kk:k tt:t"
RESPELLINGS += " p:b v:w s:ch ch:s ai:a ai:ei e:a u: a:"
SWAPS = [swap.split(":") for swap in RESPELLINGS.split()]


def make_copies(texts: list[str], count: int, transliterator: Transliterator, rng: random.Random) -> list[str]:
    """Cut, splice, thin out and respell comments, and move them to the other script."""
    comments = [words for text in texts if (words := text.split())]

    def passage() -> list[str]:
        words = rng.choice(comments)
        length = rng.randint(1, min(len(words), 12))
        start = rng.randint(0, len(words) - length)
        return words[start : start + length]

    def copy() -> str:
        shape = rng.random()
        if shape < 0.5:
            words = passage() + passage() if shape < 0.3 else passage()
        else:
            words = [word if rng.random() < 0.85 else rng.choice(passage()) for word in rng.choice(comments)]
            words = [word for word in words if rng.random() < 0.85] or words
        return rewrite(" ".join(words), transliterator, rng, native_share=0.1)

    return [copy() for _ in range(count)]


def rewrite(text: str, transliterator: Transliterator, rng: random.Random, *, native_share: float) -> str:
    """The text in the native script, or in Latin letters with other spellings, or as it is."""
    draw = rng.random()
    if draw < native_share:
        return transliterate_text(text, transliterator)
    if draw < native_share + 0.3:
        return " ".join(_respell(word, rng) for word in romanise(text.lower()).split())
    return text


def _respell(word: str, rng: random.Random) -> str:
    swaps = [(old, new) for old, new in SWAPS if old in word] if rng.random() < 0.4 else []
    if not swaps:
        return word
    old, new = rng.choice(swaps)
    return word.replace(old, new, 1) if rng.random() < 0.5 else new.join(word.rsplit(old, 1))
