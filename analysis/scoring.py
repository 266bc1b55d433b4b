"""Each comment's probabilities: from a model, or from the columns that `predict` gave the file."""

import re
from collections.abc import Sequence
from itertools import compress

import numpy as np

from ecmag.analysis.correction import correction_for
from ecmag.analysis.numbers import read_numbers
from ecmag.errors import ECMAGError
from ecmag.inference.classifier import Classifier
from ecmag.tables import Chunk, Table
from ecmag.tables.cells import DECIMALS
from ecmag.tables.labels import canonical_labels

# A model wrote a file's scores if it gives nearly the same to nearly all of the first comments.
ROWS_COMPARED, LARGEST_GAP, LEAST_AGREEMENT = 200, 0.01, 0.9


def scored_columns(columns: Sequence[str]) -> dict[str, int]:
    """Where the columns that `predict` added are, by their plain names. A `sentiment` alone is the user's own."""
    for start in reversed(range(len(columns))):
        if match := re.fullmatch("((?:ecmag_)*)sentiment", columns[start]):
            ours = re.compile(f"{match[1]}(sentiment|confidence|p_.+)")
            found = {hit[1]: place for place, name in enumerate(columns) if (hit := ours.fullmatch(name))}
            if sum(name.startswith("p_") for name in found) > 1:
                after = max(found.values()) + 1
                has_language = after < len(columns) and re.fullmatch("(ecmag_)*language", columns[after])
                return found | ({"language": after} if has_language else {})
    return {}


def check_sides(labels: Sequence[str]) -> None:
    """Refuse labels that are not about sentiment."""
    if not {"positive", "negative"} <= set(canonical_labels(labels)):
        raise ECMAGError(
            f"A report needs the labels positive and negative, and these are {', '.join(labels)}. "
            "Use a model of sentiment, such as the default one."
        )


class Scorer:
    """Scores a table's rows. A file's own scores are kept, unless the user names a model that did not give them."""

    def __init__(self, table: Table, classifier: Classifier, *, is_named: bool) -> None:
        self.table, self.classifier, self.cut = table, classifier, 0
        self.columns = scored_columns(table.columns)
        self._stored_labels = [name.removeprefix("p_") for name in self.columns if name.startswith("p_")]
        self.is_models_work = not self.columns or self._agrees()
        if is_named and not self.is_models_work:
            table.log.add("assumed", "its scores are another model's, so the comments were scored anew.")
            self.columns, self.is_models_work = {}, True
        elif self.columns:
            table.log.add("assumed", "it is already scored, and those scores are used.")
        self.labels = canonical_labels(self._stored_labels if self.columns else classifier.labels)
        check_sides(self.labels)
        self.correction = correction_for(classifier.folder) if self.is_models_work else None

    def score(self, chunk: Chunk, texts: list[str], has_text: list[bool]) -> tuple[np.ndarray, list[str] | None]:
        """The probabilities and the languages of the rows that have text."""
        if not self.columns:
            return self._ask_model(texts)
        probabilities, languages = self._stored(chunk, has_text), None
        if "language" in self.columns:
            languages = list(compress(self.table.texts(chunk, self.columns["language"]), has_text))
        if (missing := np.flatnonzero(~(probabilities.sum(1) > 0))).size:
            if self._stored_labels != self.classifier.labels:
                row = list(compress(chunk.numbers, has_text))[missing[0]]
                raise self.table.log.error(row, "this comment has no scores, though others have. Score the file anew.")
            probabilities[missing], found = self._ask_model([texts[row] for row in missing])
            if languages and found:
                for row, language in zip(missing, found, strict=True):
                    languages[row] = language
        return probabilities, languages

    def _ask_model(self, texts: list[str]) -> tuple[np.ndarray, list[str] | None]:
        scores = self.classifier.score(texts)
        self.cut += int(scores.cut.sum())
        # Rounded as `predict` rounds them, so that a file gives one report before and after it is scored.
        return scores.probabilities.round(DECIMALS), scores.languages

    def _stored(self, chunk: Chunk, has_text: list[bool]) -> np.ndarray:
        cells = (self.table.texts(chunk, self.columns[f"p_{label}"]) for label in self._stored_labels)
        probabilities = np.column_stack([read_numbers(column) for column in cells])[has_text].clip(0, 1)
        numbers = {label: number for number, label in enumerate(self._stored_labels)}
        names = compress(self.table.texts(chunk, self.columns["sentiment"]), has_text)
        answers = np.array([numbers.get(name.strip().lower(), -1) for name in names], int)
        # A label that is not the likeliest is someone's correction, and is taken as certain.
        edited = (answers >= 0) & ~(probabilities[np.arange(len(answers)), answers] >= probabilities.max(1))
        probabilities[edited] = np.eye(len(numbers))[answers[edited]]
        return probabilities

    def _agrees(self) -> bool:
        chunk = next(self.table.chunks(size=ROWS_COMPARED), None)
        if chunk is None or self._stored_labels != self.classifier.labels:
            return False
        texts = self.table.comments(chunk)
        has_text = [row < ROWS_COMPARED and bool(text.strip()) for row, text in enumerate(texts)]
        fresh = self.classifier.predict_proba(list(compress(texts, has_text)))
        stored = read_numbers(self.table.texts(chunk, self.columns[f"p_{self._stored_labels[0]}"]))[has_text]
        return (abs(fresh[:, 0] - stored) > LARGEST_GAP).sum() <= (1 - LEAST_AGREEMENT) * len(fresh)
