"""What a typed word is: how it sounds, and whether it can name a subject."""

import gzip
import json
import re
import tomllib
import unicodedata
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

from ecmag.preprocessing.phonetic import SILENT, Speller, fold_sounds
from ecmag.preprocessing.preprocessing_files import RESOURCES, WORD_STATISTICS
from ecmag.preprocessing.repair import standardise
from ecmag.preprocessing.romanisation import romanise
from ecmag.preprocessing.scripts import BLOCK_SIZE, FIRST_CODE_POINTS, INDIC, LANGUAGES

# A doubtful word starts like a function word, and counts as one unless it proves to be a form of a subject.
Role = Literal["contrast", "opinion", "function", "doubtful", "subject", "sign"]

LISTS: dict[str, Any] = tomllib.loads(Path(__file__).with_name("lexicon.toml").read_text("utf-8"))
LETTERS = rf"\w{INDIC}\u200c\u200d"
# A link or a handle; a word; or a run of other signs. A hyphen or a hash only keeps words apart.
TOKEN = re.compile(rf"https?://\S+|@[{LETTERS}.-]+|[{LETTERS}]+(?:['’][a-z]+)?|[^{LETTERS} \t#@-]+|(?<= )-")
LONGEST_WORD = 40
SHORTEST_STEM = 3
SHORTEST_VERB = 6

_SPELLING = re.compile("[0-9]*[a-z][a-z0-9]*")
_SCRIPTS = {first // BLOCK_SIZE: language for language, first in FIRST_CODE_POINTS.items()}
_VOICING = str.maketrans("gdbj", "ktps")
_HARD_C = re.compile("c(?![ceihy])")
_Y_AS_VOWEL = re.compile("Y(?![AEIOU])")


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
    spelling = Speller.STRETCH.sub(r"\1\1", romanise(plain) if is_native else plain)
    if not _SPELLING.fullmatch(spelling):
        return SIGN
    script = _SCRIPTS.get(ord(plain[0]) // BLOCK_SIZE)
    is_english = not is_native and (spelling in _english() or not spelling.isalpha())
    return Word(spelling, sound_of(spelling), _role(spelling, script, is_english), is_english, script)


def sound_of(spelling: str) -> str:
    """The phonetic preset's sound, but with "c", "x" and "y" as English has them."""
    sound = fold_sounds(_HARD_C.sub("k", spelling).replace("x", "ks"))
    return _Y_AS_VOWEL.sub("I", sound).replace("IY", "Y")


@cache
def grammar(name: str) -> frozenset[str]:
    """The sounds in one of the lists of grammar."""
    return frozenset(map(sound_of, LISTS["grammar"][name].split()))


def stems(sound: str) -> list[str]:
    """What a word would be if its end were a case ending, longest first."""
    endings, found = grammar("endings"), []
    for cut in range(len(sound) - 1, SHORTEST_STEM - 1, -1):
        if sound[cut:] in endings:
            stem = _Y_AS_VOWEL.sub("I", sound[:cut])
            # An ending may swallow a last "u", and makes "padam" into "padath".
            found += [stem, f"{stem[:-1]}M" if stem.endswith("AT") else f"{stem}U"]
    return found


def looks_like_verb(word: Word) -> bool:
    """Whether a Dravidian word ends as verbs do."""
    is_long = len(word.sound) >= SHORTEST_VERB
    return is_long and not word.is_english and word.spelling.translate(_VOICING).endswith(_verb_endings())


def is_than(word: Word) -> bool:
    """Whether a word marks what something is compared with. Malayalam joins it on, as "-ekkal"."""
    return word.spelling in LISTS["grammar"]["than"].split() or word.sound.endswith("EKAL")


def _role(spelling: str, script: str | None, is_english: bool) -> Role:
    lists = _lists(script)
    if role := lists.spellings.get(spelling):
        return role
    if is_english:
        return "subject" if len(spelling) > 1 else "function"
    sound, unvoiced = sound_of(spelling), _unvoiced(spelling, script)
    # A native script spells a word one way, and Latin letters in many.
    wholes = [lists.wholes.get(unvoiced if script else sound)]
    starts = [lists.starts.get(unvoiced[:length]) for length in range(len(unvoiced), SHORTEST_STEM - 1, -1)]
    forms = [_lists(None).wholes.get(stem) for stem in stems(sound) if len(stem) > SHORTEST_STEM + 1]
    otherwise: Role = "subject" if len(sound) >= SHORTEST_STEM else "function"
    return next(filter(None, [*wholes, *starts, *forms]), otherwise)


def _unvoiced(spelling: str, script: str | None) -> str:
    """Tamil's script has one letter for "p" and "b". Who types "b" at the start of a word means it."""
    plain = spelling.replace("ch", "s").replace("ee", "ii").replace("oo", "uu")
    return plain.translate(_VOICING) if script else plain[0] + plain[1:].translate(_VOICING)


class _Lists(NamedTuple):
    spellings: dict[str, Role]
    wholes: dict[str, Role]
    starts: dict[str, Role]


@cache
def _lists(script: str | None) -> _Lists:
    """The roles of words in one language's script, or in Latin letters. A later list overrules an earlier."""
    lists = _Lists({}, {}, {})
    roles: tuple[Role, ...] = ("function", "opinion", "contrast")
    for role in roles:
        if not script:
            lists.spellings.update(dict.fromkeys(LISTS[role]["english"].split(), role))
        for language in ("borrowed", *LANGUAGES):
            for entry in _as_romanised(LISTS[role].get(language, "")):
                if not entry.endswith("*"):
                    lists.spellings[entry] = role  # some are in the English dictionary too
                    lists.wholes[_unvoiced(entry, script) if script else sound_of(entry)] = role
                elif script in (None, language) or language == "borrowed":
                    lists.starts[_unvoiced(entry[:-1], script)] = "doubtful" if role == "function" else role
    return lists


def _as_romanised(listed: str) -> list[str]:
    """The lists are spelt as people type, with "d" and "t" for two letters each, and no long vowel at the end."""
    listed += re.sub("(?<![dt])([dt])(?![dth])", r"\1h", f" {listed}")
    return (listed + re.sub(r"(?<=[^aeiou\s])([aiu])(?=\s)", r"\1\1", f" {listed} ")).split()


@cache
def _verb_endings() -> tuple[str, ...]:
    return tuple(LISTS["grammar"]["verb_endings"].translate(_VOICING).split())


@cache
def _english() -> frozenset[str]:
    statistics = json.loads(gzip.decompress((RESOURCES / WORD_STATISTICS).read_bytes()))
    romanised = " ".join(words for language in statistics["romanised"].values() for words in language.values())
    return frozenset(" ".join(statistics["english"].values()).split()) - set(romanised.split())
