"""The one language of many comments, for work that must pick a script."""

import random
from collections import Counter
from collections.abc import Sequence

from ecmag.inference.classifier import Classifier
from ecmag.preprocessing.scripts import LANGUAGES

DEFAULT_LANGUAGE = "tamil"
# Enough to tell 45% from 55%, nearly always.
SAMPLE_SIZE = 1000


def choose_language(texts: Sequence[str]) -> str:
    """The commonest Dravidian language in a sample of the comments, or Tamil with nothing to go by."""
    drawn = random.Random(0).sample(range(len(texts)), min(len(texts), SAMPLE_SIZE))
    languages = Classifier().score([texts[index] for index in drawn]).languages or []
    votes = Counter(language for language in languages if language in LANGUAGES)
    return max(votes, key=votes.__getitem__, default=DEFAULT_LANGUAGE)
