"""Emoticons as emoji, and ratings as a bar of five stars, so that each is one word however it was typed."""

import re

# In lower case, and without noses or apostrophes.
EMOTICONS = {
    "🙂": ":) =) :] ^_^ ^^ ^.^",
    "😃": ":d =d",
    "😆": "xd",
    "😉": ";)",
    "😛": ":p ;p",
    "😘": ":*",
    "😞": ":( =( :[ ;( :c",
    "😠": ">:( >_<",
    "😭": "t_t ;_;",
    "😕": ":/ :\\ =/",
    "😑": "-_- -.- :|",
    "❤": "<3",
    "💔": "</3 <\\3",
}
EMOJI = {face: emoji for emoji, faces in EMOTICONS.items() for face in faces.split()}
EMOJI |= {face.replace(":", ":-").replace(";", ";-"): emoji for face, emoji in EMOJI.items()}
LETTER_FACES = [face for face in EMOJI if face[0].isalpha()]
# A mouth may be repeated, as in ":(((", but "note:done" and "<30" are no faces.
EMOTICON = re.compile(
    "(" + "|".join(re.escape(face) for face in sorted(EMOJI, key=len, reverse=True)) + r")(?:(?<=(.))\2++)?(?![\w/])"
)

STARS = 5
FULL, EMPTY = "★", "☆"
# Not within a date or a longer number. A search is far quicker when its pattern opens with a character.
FRACTION = re.compile(r"(\d(?<![\d/].)(?<!\d\..)\d{0,4}(?:\.\d{1,2})?)/(5|10|100)(?![\w/]|\.\d)")
# One star alone is more often an ornament than a rating.
STAR_ROW = re.compile("[★⭐](?=[★⭐☆])[★⭐]*+☆*+")
BAR = re.compile(f"[{FULL}{EMPTY}]{{{STARS}}}")


def unify_signs(text: str) -> str:
    """Rewrite the emoticons and the ratings of a text in lower case."""
    text = STAR_ROW.sub(lambda row: _bar(len(row[0].rstrip(EMPTY))), EMOTICON.sub(_emoji, text))
    return FRACTION.sub(lambda rating: _bar(STARS * float(rating[1]) / int(rating[2])), text)


def ratings_in_words(text: str) -> str:
    """Write out the bars that `unify_signs` made, for a pretrained encoder that does not know them."""
    return BAR.sub(lambda bar: f"{bar[0].count(FULL)} / {STARS} stars", text)


def _emoji(face: re.Match[str]) -> str:
    ends_a_word = face[1] in LETTER_FACES and face.string[max(face.start() - 1, 0) : face.start()].isalnum()
    return face[0] if ends_a_word else f" {EMOJI[face[1]]} "


def _bar(stars: float) -> str:
    return " " + (FULL * min(int(stars + 0.5), STARS)).ljust(STARS, EMPTY) + " "
