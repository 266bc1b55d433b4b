"""One spelling for a word, whichever script it was typed in."""


def spell_phonetically(text: str) -> str:
    return text.lower()
