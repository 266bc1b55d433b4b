"""Plain sentences whose labels follow from their parts: praise, abuse, negation, contrast and questions."""

import random
from collections.abc import Iterator
from pathlib import Path

import yaml

# Each label's patterns. A name stands for one of that entry's phrases in phrases.yaml, and "?" makes it optional.
PATTERNS = {
    "positive": ["subjects? very? good", "subjects? very? good", "subjects good praise", "praise"],
    "negative": ["subjects? very? bad", "subjects? strong? not_good", "subjects? not_good", "abuse", "abuse abuse"],
    "mixed": ["subjects good but subjects bad", "subjects good but subjects not_good"],
    "neutral": ["subjects questions", "asks"],
}
SHARES = {"positive": 0.33, "negative": 0.44, "mixed": 0.06, "neutral": 0.17}


def plain_sentences(language: str, count: int, rng: random.Random) -> Iterator[tuple[str, str]]:
    """Sentences in Latin letters, with their labels. The language may be "english"."""
    entries = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8"))[language]
    phrases = {name: entry.split(", ") for name, entry in entries.items()}
    for label in rng.choices(list(SHARES), list(SHARES.values()), k=count):
        parts = [part for part in rng.choice(PATTERNS[label]).split() if not part.endswith("?") or rng.random() < 0.6]
        words = [rng.choice(phrases[part.rstrip("?")]) for part in parts]
        if rng.random() < 0.25:
            words.insert(rng.choice([0, len(words)]), rng.choice(phrases["fillers"]))
        endings = ["?", "?", ""] if label == "neutral" else ["", "", "", ".", "!", "..."]
        yield " ".join(words) + rng.choice(endings), label
