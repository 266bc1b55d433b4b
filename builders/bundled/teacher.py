"""The teacher: linear models and networks averaged, and what it asks of each language's student."""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import expit, softmax

from ecmag import LANGUAGES
from ecmag.builders.bundled.comments import SOURCES, YOUTUBE
from ecmag.builders.bundled.corpus import Corpus
from ecmag.builders.bundled.linear import NgramFeatures
from ecmag.training.calibration import label_rarity

SVM_COSTS = {"tamil": 0.08, "malayalam": 0.25, "kannada": 0.15, YOUTUBE: 0.3}
# The networks have no unlabelled comments to draw on in the two small corpora, so linear models count for more there.
LINEAR_SHARES = {"tamil": 0.45, "malayalam": 0.6, "kannada": 0.6, YOUTUBE: 0.45}
LOGISTIC_COSTS = {"malayalam": 4, "kannada": 4}
# How much of the log prior is subtracted. One value suits every dev split, and none is large enough to choose alone.
PRIOR_STRENGTH = 0.4
RAREST_PRIOR = 0.04
# A comment that could be about either films or something else is judged as FIRE's volunteers would.
FILM_LEANING = 2.0
ENGLISH_SAMPLE = 120_000
PLAIN_CONFIDENCE = 0.9


class Lesson(NamedTuple):
    """Comments, and the probabilities that a student should give them."""

    rows: np.ndarray
    targets: np.ndarray


def prior_offsets(corpus: Corpus, source: str) -> np.ndarray:
    """Logit offsets in favour of a source's rare labels."""
    return PRIOR_STRENGTH * label_rarity(corpus.priors(source).clip(min=RAREST_PRIOR))


def linear_logits(corpus: Corpus, features: NgramFeatures) -> np.ndarray:
    """How each source's linear models label every comment, shaped (comment, source, label)."""

    def average(source: str) -> np.ndarray:
        rows = corpus.rows([source], "train")
        fit = partial(features.fit, rows, corpus.labels[rows], cost=SVM_COSTS[source])
        models = [fit(), fit(contrast=True)]
        if source in LOGISTIC_COSTS:
            models.append(fit(cost=LOGISTIC_COSTS[source], logistic=True))
        return np.mean([features.logits(model) for model in models], 0)

    return np.stack([average(source) for source in SOURCES], 1)


def traits(corpus: Corpus, features: NgramFeatures) -> np.ndarray:
    """Two logits for every comment: that it is on film trailers, if Tamil, and that it is only English."""
    tamil, youtube = corpus.rows(["tamil", YOUTUBE], "train"), corpus.rows([YOUTUBE], "train")
    film = features.fit(tamil, corpus.table.source.to_numpy()[tamil] == "tamil", cost=0.3)
    english = features.fit(youtube, corpus.table.english.to_numpy()[youtube], cost=0.3)
    return np.column_stack([features.logits(film), features.logits(english)])


class Teacher:
    """Labels every comment of the corpus for each language."""

    def __init__(self, corpus: Corpus, linear: np.ndarray, networks: np.ndarray, traits: np.ndarray) -> None:
        self.corpus, self.linear, self.networks = corpus, linear, networks
        self.film, self.english = traits.T

    def probabilities(self, source: str, rows: np.ndarray, *, linear_share: float | None = None) -> np.ndarray:
        """As one source would label the comments."""
        column = SOURCES.index(source)
        share = LINEAR_SHARES[source] if linear_share is None else linear_share
        logits = share * self.linear[rows, column] + (1 - share) * self.networks[rows, column]
        return softmax(logits + prior_offsets(self.corpus, source), 1).astype(np.float32)

    def lesson(self, language: str) -> Lesson:
        """What the student of a language learns."""
        corpus = self.corpus
        # The other languages' comments show what other_language is.
        fire = np.concatenate([corpus.rows([language], "train", "transfer"), corpus.rows(LANGUAGES, "train")])
        youtube = corpus.rows([YOUTUBE], "train", "transfer")
        if language != "tamil":
            youtube = youtube[(self.english[youtube] > 0) | ~self._has_letters(youtube)][:ENGLISH_SAMPLE]
        rows = np.concatenate([fire, youtube, corpus.rows([language, YOUTUBE], "plain")])
        return Lesson(rows, self.targets(language, rows))

    def targets(self, language: str, rows: np.ndarray) -> np.ndarray:
        """The language's own labelling, with YouTube's wherever FIRE has nothing to teach."""
        own, general = self.probabilities(language, rows), self.probabilities(YOUTUBE, rows)
        sources = self.corpus.table.source.to_numpy()[rows, None]
        is_plain = self.corpus.table.split.to_numpy()[rows] == "plain"
        known = np.eye(own.shape[1])[self.corpus.labels[rows[is_plain]]]
        general[is_plain] = PLAIN_CONFIDENCE * known + (1 - PLAIN_CONFIDENCE) * general[is_plain]
        # An English sentence's share of other_language is still the teacher's to give.
        is_known = is_plain & ((sources[:, 0] == language) | (language == "tamil"))
        own[is_known] = general[is_known]
        if language == "tamil":
            film = np.where(np.isin(sources, ["tamil", YOUTUBE]), expit(2 * self.film[rows, None] + FILM_LEANING), 1)
            return (film * own + (1 - film) * general).astype(np.float32)
        # FIRE calls most English comments other_language. Their sentiment goes in the other four labels' shares.
        other = own[:, -1:] * self._has_letters(rows)[:, None]
        borrowed = np.where(sources == YOUTUBE, 1, other)
        sentiment = borrowed * _shares(general[:, :-1]) + (1 - borrowed) * _shares(own[:, :-1])
        return np.column_stack([(1 - other) * sentiment, other]).astype(np.float32)

    def _has_letters(self, rows: np.ndarray) -> np.ndarray:
        return np.array([any(map(str.isalpha, text)) for text in self.corpus.table.text.iloc[rows]])


def _shares(probabilities: np.ndarray) -> np.ndarray:
    return probabilities / probabilities.sum(1, keepdims=True)
