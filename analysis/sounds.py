"""How a word sounds, with and without its case ending."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from ecmag.preprocessing.phonetic import fold_sounds

LISTS: dict[str, Any] = tomllib.loads((Path(__file__).parent / "resources" / "lexicon.toml").read_text("utf-8"))
SHORTEST_STEM = 3
VOICING = str.maketrans("gdbj", "ktps")
_HARD_C = re.compile("c(?![ceihy])")
_Y_AS_VOWEL = re.compile("Y(?![AEIOU])")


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
