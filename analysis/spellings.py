"""Which words are one word, in another spelling, script or case: "battery", "betri" and "பேட்டரியை"."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping

from ecmag.analysis.lexicon import Word, looks_like_verb
from ecmag.analysis.outlines import count_consonants, english_outline, outline, outlines_of
from ecmag.analysis.sounds import stems

# Two words that share this many consonants are nearly always one.
TELLING_CONSONANTS = 4
# A word joins another only if that is at least this common beside it, so a stray "michael" cannot take "makkal".
LEAST_RATIO = 0.15
NATIVE_START = 4
# English endings, and what each replaces.
PLURALS, TENSES = [("ies", "y"), ("s", ""), ("es", "")], [("ing", ""), ("ing", "e"), ("ed", ""), ("ed", "e")]
ROOTS = frozenset({"news", "goods", "bass", "mars", "series", "ring", "sing", "king", "wing", "seed", "feed"})


def join_spellings(counts: Mapping[Word, int]) -> dict[Word, Word]:
    """For each word that can be a subject, the one that stands for all its forms in these counts."""
    heads = {word: word for word in counts if word.role == "subject"}
    english = {word.spelling for word in heads if word.is_english}

    def own_key(word: Word) -> list[str]:
        return [
            _root(word.spelling, english, PLURALS + TENSES) if word.is_english else word.sound + _native_start(word)
        ]

    def join(claims: Callable[[Word], Iterable[str]], seeks: Callable[[Word], Iterable[str]], ratio: float) -> None:
        """Move each family of words to the family with the best claim to a key that it seeks."""
        totals: Counter[Word] = Counter()
        for word, head in heads.items():
            totals[head] += counts[word]
        owners: dict[str, Word] = {}
        for head in sorted(totals, key=lambda head: (not head.is_english, -totals[head], -counts[head])):
            for key in claims(head):
                owners.setdefault(key, head)
        moves = {}
        for head, total in totals.items():
            others = (owners[key] for key in seeks(head) if key in owners and _may_join(head, owners[key]))
            moves[head] = next((other for other in others if totals[other] >= ratio * total), head)
        heads.update({word: moves[moves[head]] for word, head in heads.items()})

    join(own_key, own_key, 0)
    join(lambda word: [word.sound], _sounds_sought, LEAST_RATIO)
    join(_outline_claimed, _outlines_sought, LEAST_RATIO)
    # "பார்க்கிங்" starts like the verb "to see".
    borrowed = {key: head for head in dict.fromkeys(heads.values()) if head.is_english for key in outlines_of(head)}
    for word in counts:
        if word.role == "doubtful" and count_consonants(key := outline(word.sound)) >= TELLING_CONSONANTS:
            heads[word] = borrowed.get(key, word)
    return {word: head for word, head in heads.items() if head.role == "subject" and not looks_like_verb(head)}


def is_form_of(word: Word, name: Word) -> bool:
    """Whether a word is a form of a name that the user gave, with no other comments to go by."""
    if word.is_english and name.is_english:
        both = {word.spelling, name.spelling}
        return _root(word.spelling, both, PLURALS) == _root(name.spelling, both, PLURALS)
    if word.sound == name.sound:
        return True
    if word.is_english:
        return bool(name.script) and outline(name.sound) in outlines_of(word)
    if word.role not in ("subject", "doubtful"):
        return False
    keys = outlines_of(name)
    # English spelling does not show whether an "e" is long, as in "serial".
    keys += [key.replace("a-", "i-") for key in keys if word.script and name.is_english and "e" in name.spelling[:3]]
    return name.sound in stems(word.sound) or not set(keys).isdisjoint(_outlines_sought(word))


def _native_start(word: Word) -> str:
    return word.spelling[:NATIVE_START] if word.script else ""


def _may_join(word: Word, other: Word) -> bool:
    """A native script tells apart words that sound alike here, such as "kathai", story, and "katai", shop."""
    return word != other and (word.script != other.script or _native_start(word) == _native_start(other))


def _sounds_sought(word: Word) -> list[str]:
    return [] if word.is_english else [word.sound, *stems(word.sound)]


def _outline_claimed(word: Word) -> list[str]:
    return [key for key in outlines_of(word) if word.is_english or count_consonants(key) >= TELLING_CONSONANTS]


def _outlines_sought(word: Word) -> list[str]:
    """A short outline fits many words. It will do only for a whole word in a native script, which has no other way."""
    if word.is_english:
        return []
    wholes = [outline(word.sound)]
    if not word.script and "e" in word.spelling[-2:]:
        wholes.append(english_outline(word.spelling))  # a misspelling keeps its silent "e"
    fewest_in_whole, fewest_in_stem = (2, 3) if word.script and word.role == "subject" else (3, 3 if word.script else 4)
    sought = [key for key in wholes if count_consonants(key) >= fewest_in_whole]
    return sought + [key for key in map(outline, stems(word.sound)) if count_consonants(key) >= fewest_in_stem]


def _root(spelling: str, known: set[str], endings: list[tuple[str, str]]) -> str:
    for ending, replaced in endings:
        root = spelling.removesuffix(ending) + replaced
        if spelling.endswith(ending) and root in known and spelling not in ROOTS:
            return root
    return spelling
