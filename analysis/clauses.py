"""Cutting a comment into runs of words that each give one opinion of one subject."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ecmag.analysis.lexicon import Word, is_than, looks_like_verb, read_word
from ecmag.analysis.sounds import LISTS, grammar

# Punctuation, or an emoji.
PAUSE = re.compile(r"[,;.!?\n…|।\u2600-\u27bf\U0001f000-\U0001faff]|^-")
BEFORE_VERDICTS = frozenset(LISTS["grammar"]["before_verdicts"].split())
JOINERS = frozenset({"and", "by"})
# In tokens. Looking no further back keeps the time linear.
LONGEST_CLAUSE = 30


class Token(NamedTuple):
    """A word or a sign, where it is in the comment, and which of the names it is part of, if any."""

    word: Word
    typed: str
    start: int
    name: int | None
    # It may be what an opinion is of, or it is where one is given. Many are neither.
    is_subject: bool
    is_verdict: bool


def read_tokens(matches: Sequence[re.Match[str]], mentions: Mapping[int, int]) -> list[Token]:
    """Make out a comment's matches of TOKEN. `mentions` says which of them are which name."""
    tokens, before = [], ""
    for place, match in enumerate(matches):
        word, name = read_word(match[0]), mentions.get(place)
        is_verb = looks_like_verb(word) or (not word.is_english and word.sound in grammar("copulas"))
        is_adjective = word.role == "subject" and word.is_english and before in BEFORE_VERDICTS
        is_verdict = name is None and (word.role == "opinion" or is_verb or is_adjective)
        is_subject = name is not None or (word.role == "subject" and not is_verdict)
        tokens.append(Token(word, match[0], match.start(), name, is_subject, is_verdict))
        before = word.spelling
    return tokens


def split_clauses(tokens: Sequence[Token]) -> list[list[Token]]:
    """A comment's clauses. A piece without a subject goes with the one before, and a bare name with the one after."""
    clauses: list[list[Token]] = []
    for side in _sides(tokens):
        first = len(clauses)
        for piece in _pieces(side):
            if len(clauses) > first and (_is_bare(clauses[-1]) or not any(token.is_subject for token in piece)):
                clauses[-1] += piece
            else:
                clauses.append(piece)
    return clauses


def _sides(tokens: Sequence[Token]) -> list[list[Token]]:
    """What lies between the words for "but"."""
    sides: list[list[Token]] = [[]]
    for token in tokens:
        if token.word.role == "contrast" and token.name is None:
            sides.append([])
        else:
            sides[-1].append(token)
    return sides


def _pieces(tokens: Sequence[Token]) -> Iterator[list[Token]]:
    piece: list[Token] = []
    for token in tokens:
        if piece and (_ends_with_pause(piece, token) or _starts_anew(piece, token)):
            yield piece
            piece = []
        piece.append(token)
    if piece:
        yield piece


def _ends_with_pause(piece: list[Token], token: Token) -> bool:
    last = piece[-1]
    is_pause = last.word.role == "sign" and bool(PAUSE.search(last.typed)) and not last.typed.startswith(("@", "http"))
    if token.word.spelling in JOINERS and not is_pause:
        return any(other.is_verdict for other in piece[-LONGEST_CLAUSE:])
    return is_pause and token.word.role != "sign"


def _starts_anew(piece: list[Token], token: Token) -> bool:
    """With no punctuation to go by, a clause is whole once it has a subject and a verdict, in either order."""
    recent = piece[-LONGEST_CLAUSE:]
    subjects = [place for place, other in enumerate(recent) if other.is_subject]
    if not subjects or any(is_than(other.word) for other in recent):
        return False
    has_verdict = any(other.is_verdict for other in recent[subjects[0] :])
    if not has_verdict and any(other.word.role == "opinion" for other in recent):
        return token.word.role == "opinion" and recent[-1].is_subject and len(subjects) == 1
    is_rival = token.name is not None and any(other.name not in (None, token.name) for other in recent)
    return is_rival or (token.is_subject and has_verdict)


def _is_bare(clause: list[Token]) -> bool:
    return (
        all(token.name is not None or not (token.is_subject or token.is_verdict) for token in clause)
        and len(clause) <= 3
    )
