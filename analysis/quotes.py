"""Users' text, cut to what a page can hold."""

QUOTE_LENGTH = 200
NAME_LENGTH = 100


def shorten(text: str, length: int = QUOTE_LENGTH) -> str:
    """The text, or its start and an ellipsis."""
    text = text.strip()
    return text if len(text) <= length else f"{text[:length].rstrip()}…"
