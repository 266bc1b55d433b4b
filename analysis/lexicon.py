"""What a typed word is: how it sounds, and whether it can name a subject."""

import gzip
import json
import re
import unicodedata
from functools import cache, lru_cache
from typing import NamedTuple

from ecmag.analysis.roles import Role, role_of
from ecmag.analysis.sounds import LISTS, VOICING, sound_of
from ecmag.preprocessing.phonetic import SILENT, Speller
from ecmag.preprocessing.preprocessing_files import RESOURCES, WORD_STATISTICS
from ecmag.preprocessing.repair import standardise
from ecmag.preprocessing.romanisation import romanise
from ecmag.preprocessing.scripts import BLOCK_SIZE, FIRST_CODE_POINTS, INDIC

LETTERS = rf"\w{INDIC}\u200c\u200d"
# A link or a handle; a word; or a run of other signs. A hyphen or a hash only keeps words apart.
TOKEN = re.compile(rf"https?://\S+|@[{LETTERS}.-]+|[{LETTERS}]+(?:['’][a-z]+)?|[^{LETTERS} \t#@-]+|(?<= )-")
LONGEST_WORD = 40
SHORTEST_VERB = 6

_SPELLING = re.compile("[0-9]*[a-z][a-z0-9]*")
_SCRIPTS = {first // BLOCK_SIZE: language for language, first in FIRST_CODE_POINTS.items()}


class Word(NamedTuple):
    """A word in Latin letters and as it sounds. English words, and those with digits, have one spelling."""

    spelling: str
    sound: str
    role: Role
    is_english: bool = False
    # The language whose script it was typed in, if any.
    script: str | None = None


SIGN = Word("", "", "sign")


@lru_cache(maxsize=1 << 16)
def read_word(typed: str) -> Word:
    """Make out one match of TOKEN."""
    if len(typed) > LONGEST_WORD:
        return SIGN
    plain = SILENT.sub("", typed if typed.isascii() else unicodedata.normalize("NFKC", standardise(typed))).lower()
    is_native = not plain.isascii()
    spelling = Speller.unstretch(romanise(plain) if is_native else plain)
    if not _SPELLING.fullmatch(spelling):
        return SIGN
    script = _SCRIPTS.get(ord(plain[0]) // BLOCK_SIZE)
    is_english = not is_native and (spelling in _english() or not spelling.isalpha())
    return Word(spelling, sound_of(spelling), role_of(spelling, script, is_english), is_english, script)


def looks_like_verb(word: Word) -> bool:
    """Whether a Dravidian word ends as verbs do."""
    is_long = len(word.sound) >= SHORTEST_VERB
    return is_long and not word.is_english and word.spelling.translate(VOICING).endswith(_verb_endings())


def is_than(word: Word) -> bool:
    """Whether a word marks what something is compared with. Malayalam joins it on, as "-ekkal"."""
    return word.spelling in LISTS["grammar"]["than"].split() or word.sound.endswith("EKAL")


@cache
def _verb_endings() -> tuple[str, ...]:
    return tuple(LISTS["grammar"]["verb_endings"].translate(VOICING).split())


@cache
def _english() -> frozenset[str]:
    statistics = json.loads(gzip.decompress((RESOURCES / WORD_STATISTICS).read_bytes()))
    romanised = " ".join(words for language in statistics["romanised"].values() for words in language.values())
    return frozenset(" ".join(statistics["english"].values()).split()) - set(romanised.split())
