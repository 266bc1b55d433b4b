"""Whether a word can name a subject, by the lexicon's lists."""

import re
from functools import cache
from typing import Literal, NamedTuple

from ecmag.analysis.sounds import LISTS, SHORTEST_STEM, VOICING, sound_of, stems
from ecmag.preprocessing.scripts import LANGUAGES

# A doubtful word starts like a function word, and counts as one unless it proves to be a form of a subject.
Role = Literal["contrast", "opinion", "function", "doubtful", "subject", "sign"]


def role_of(spelling: str, script: str | None, is_english: bool) -> Role:
    """The role of a word in Latin letters, which was typed in the script of a language or else in those."""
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
    return plain.translate(VOICING) if script else plain[0] + plain[1:].translate(VOICING)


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
