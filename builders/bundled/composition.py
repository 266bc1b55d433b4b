"""Sentences whose labels follow from their parts: negation, contrast, verdicts, ratings, emoji and plain statements."""

import random
from collections.abc import Callable

import pandas as pd

from ecmag.builders.bundled.table import comments
from ecmag.builders.bundled.written import OPPOSITE, interchangeable, opinions, parts

Sentence = tuple[str, str]  # the text, and its label
POLES = ("positive", "negative")
LABEL_OF_STARS = ("negative", "negative", "negative", "mixed", "positive", "positive")
# These are courtesies or laughter as often as opinions, so real comments must teach them.
UNSURE_EMOJI = set("🙏😂🤣😅😆😁😜😛😝🙂😉👋🤔")
EMOTICONS = {"positive": [":)", ":D", "<3"], "negative": [":(", "</3", ">:(", "T_T", "-_-", ":/"]}
LONGEST_COMMENT = 200  # in sentences, of about seven words


class Composer:
    """Composes one language's sentences from its parts and from the `written` comments."""

    def __init__(self, language: str, written: pd.DataFrame) -> None:
        self.language, self.parts, self.rng = language, parts(language), random.Random(language)
        self.opinions, (self.groups, self.names) = opinions(language), interchangeable(language)
        self.sentences = written[written.home == language].groupby("label").text.agg(list)
        self.facts = [text for text in self.sentences["neutral"] if "?" not in text and len(text.split()) <= 5]
        signs = written[(written.home == "none") & ~written.text.isin(UNSURE_EMOJI)]
        self.emoji = signs.groupby("label").text.agg(list)

    def compose(self, count: int) -> pd.DataFrame:
        """About `count` sentences of all the kinds."""
        shares: dict[Callable[[], Sentence], float] = {
            self.opinion: 0.26,
            # Far commoner than contrast, or two clauses would mean mixed wherever a word is unknown.
            self.agreement: 0.33,
            self.contrast: 0.07,
            self.verdict: 0.08,
            self.sarcasm: 0.06,
            self.rating: 0.05,
            self.feeling: 0.04,
            self.statement: 0.1,
            self.long_comment: 0.01,
        }
        texts, labels = zip(*(kind() for kind in self.rng.choices([*shares], [*shares.values()], k=count)), strict=True)
        return comments(texts, "composed", self.language, label=labels)

    def opinion(self) -> Sentence:
        label = self.rng.choice(POLES)
        subject = self._name() if self._chance(0.1) else self._part("subjects", 0.85)
        return self._join(subject, self._predicate(label), self._part("fillers", 0.15)), label

    def agreement(self) -> Sentence:
        label = self.rng.choice(POLES)
        clauses = [self._clause(label) for _ in range(self.rng.choice([2, 2, 2, 3]))]
        if self._chance(0.3):
            clauses[self.rng.randrange(2)] = self._sentence("neutral")
        return f" {self._stop()} {self._part('and', 0.2)} ".join(clauses), label

    def contrast(self) -> Sentence:
        first, second = self.rng.sample(POLES, 2)
        return self._join(self._clause(first), self._stop(), self._part("but", 0.55), self._clause(second)), "mixed"

    def verdict(self) -> Sentence:
        label = self.rng.choice(POLES)
        count = self.rng.choice([1, 2, 2, 3, 3, 4])
        points = [self._join(self._clause(OPPOSITE[label]), self._stop()) for _ in range(count)]
        # One point against another is a contrast, unless the second is plainly put as the verdict.
        opener = self._part("verdicts", 0.5 if count > 1 else 1)
        return self._join(*points, self._part("but", 0.6), opener, self._verdict(label)), label

    def sarcasm(self) -> Sentence:
        praise, fault = self._part("mock_praise"), self._sentence("negative")
        first, second = self.rng.sample([praise, fault], 2)
        return self._join(first, self._stop(), second, self.rng.choice(["", "", "", "👏", "🙄", "👌"])), "negative"

    def rating(self) -> Sentence:
        stars = self.rng.choice([0, 1, 1, 2, 2, 3, 4, 4, 5, 5, 5])
        written = [f"{stars}/5", f"{2 * stars}/10", "⭐" * stars if stars > 1 else "1/10", f"({stars}/5)"]
        if self._chance(0.12):
            return self._part("not_ratings").format(self.rng.choice(written[:2])), "neutral"
        if self._chance(0.35):
            halves = [f"{stars}.5"] if stars in (1, 4) else []
            counts = [stars, stars, stars, *halves, *self.parts["numbers"].get(stars, [])]
            text = self._part("star_counts").format(self.rng.choice(counts))
        elif self._chance(0.2):
            text = self.rng.choice([f"{stars} out of 5", f"{2 * stars} out of 10", f"{2 * stars} / 10", f"{stars}⭐"])
        else:
            text = (self._part("ratings", 0.7) or "{}").format(self.rng.choice(written))
        return self._join(self._part("subjects", 0.4), text), LABEL_OF_STARS[stars]

    def feeling(self) -> Sentence:
        label = self.rng.choice([*POLES, *POLES, "neutral"])
        is_typed = label != "neutral" and self._chance(0.3)
        sign = self.rng.choice(EMOTICONS[label] if is_typed else self.emoji[label])
        words = self.rng.choice([self._part("subjects"), self.rng.choice(self.facts), self.rng.choice(self.facts), ""])
        return self._join(words, sign * (1 if is_typed else self.rng.randint(1, 3))), label

    def statement(self) -> Sentence:
        if self._chance(0.15):
            return self._join(self._part("subjects"), self._part("fillers", 0.2)), "neutral"
        if self._chance(0.25):
            pieces = [self._name(), self._name() if self._chance(0.3) else "", self.rng.choice(self.facts)]
            return self._join(*self.rng.sample(pieces, len(pieces))), "neutral"
        return self._join(self._part("statements").format(self._name()), self._part("fillers", 0.1)), "neutral"

    def long_comment(self) -> Sentence:
        label = self.rng.choice([*POLES, *POLES, "neutral"])
        body = self.rng.choice(["neutral", "neutral", label, OPPOSITE.get(label, label)])
        count = round(LONGEST_COMMENT ** self.rng.uniform(0.3, 1))
        pool = [self._sentence(body) for _ in range(self.rng.choice([1, 3, count]))]
        sentences = [self._join(self.rng.choice(pool), self._stop()) for _ in range(count)]
        if label != "neutral" and body == "neutral":
            place = self.rng.choice([0, count, count, count])
            sentences.insert(place, self._join(self._clause(label), self._part("verdicts", 0.3), self._clause(label)))
        elif body != label:
            sentences.append(self._join(self._part("but", 0.5), self._verdict(label), self._clause(label)))
        return self._join(*sentences), label

    def _predicate(self, label: str) -> str:
        """Half of them are negations of the opposite opinion."""
        opinion = self.rng.choice(self.opinions)
        if opinion.label != label:
            return self.rng.choice(opinion.negated)
        return self._join(self._part("very", 0.25 * (self.language != "english")), opinion.phrase)

    def _clause(self, label: str) -> str:
        return (
            self._sentence(label) if self._chance(0.45) else self._join(self._part("subjects"), self._predicate(label))
        )

    def _verdict(self, label: str) -> str:
        opinion = self._join(self._part("subjects", 0.4), self._predicate(label))
        conclusion = self.rng.choice(self.parts["conclusions"][label])
        return self.rng.choice([conclusion, f"{opinion} {conclusion}", f"{self._part('verdicts')} {opinion}"])

    def _sentence(self, label: str) -> str:
        return self.rng.choice(self.sentences[label])

    def _name(self) -> str:
        return self.rng.choice(self.groups if self._chance(0.7) else self.names)

    def _part(self, name: str, chance: float = 1) -> str:
        return self.rng.choice(self.parts[name]) if self._chance(chance) else ""

    def _stop(self) -> str:
        return self.rng.choice(["", "", ",", ",", ".", "..."])

    def _chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def _join(self, *pieces: str) -> str:
        return " ".join(filter(None, pieces))
