"""The one language of many comments, for work that must pick a script."""

import random
from collections import Counter
from collections.abc import Sequence

from ecmag.inference.classifier import Classifier
from ecmag.preprocessing.scripts import LANGUAGES

DEFAULT_LANGUAGE = "tamil"
# Enough to tell 45% from 55%, nearly always.
SAMPLE_SIZE = 1000
# A smaller share of the comments may be only the model's mistakes.
SMALLEST_SHARE = 0.1


def choose_language(texts: Sequence[str]) -> str:
    """The commonest Dravidian language in a sample of the comments, or Tamil with nothing to go by."""
    return next((language for language, _ in _votes(texts).most_common() if language in LANGUAGES), DEFAULT_LANGUAGE)


def languages_of(texts: Sequence[str]) -> list[str]:
    """The Dravidian languages that the comments are really in, commonest first. Comments in Bengali have none."""
    votes = _votes(texts)
    foreign = votes["hindi"] + votes["other"]
    ours = [language for language, count in votes.most_common() if count >= SMALLEST_SHARE * votes.total()]
    ours = [language for language in ours if language in LANGUAGES]
    return ours if sum(votes[language] for language in ours) > foreign else []


def _votes(texts: Sequence[str]) -> Counter[str]:
    drawn = random.Random(0).sample(range(len(texts)), min(len(texts), SAMPLE_SIZE))
    return Counter(filter(None, Classifier().score([texts[index] for index in drawn]).languages or []))
