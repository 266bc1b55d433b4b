"""What the demo does, for its page and for its HTTP API alike."""

from functools import cache, partial
from pathlib import Path
from typing import Any

from ecmag.checkpoints.bundled import DEFAULT_MODEL
from ecmag.errors import ECMAGError
from ecmag.inference.classifier import Classifier
from ecmag.pages.rendering import render
from ecmag.pages.uploads import Settings, study_upload
from ecmag.preprocessing.scripts import LANGUAGES
from ecmag.tables.source import format_suffix
from ecmag.tables.writing import BINARY_SUFFIXES, TEXT_SUFFIXES

AUTO = "auto"


class Service:
    """Answers with one model. A visitor can never name another."""

    def __init__(self, model: str | None) -> None:
        self._load = cache(partial(Classifier, model or DEFAULT_MODEL))

    def classifier(self, language: str = AUTO, other_language: bool = True) -> Classifier:
        """The model for a request. It is the same one in every language."""
        if language not in (AUTO, *LANGUAGES):
            raise ECMAGError(
                f"Expected {AUTO} or one of {', '.join(LANGUAGES)} for the language, got {language!r:.40}."
            )
        if not isinstance(other_language, bool):
            raise ECMAGError(f"Expected true or false for other_language, got {other_language!r:.40}.")
        return self._load(other_language=other_language)

    def predict(self, texts: list[str], language: str = AUTO, other_language: bool = True) -> list[dict[str, Any]]:
        """Each comment's label, confidence, probabilities and language."""
        if not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
            raise ECMAGError(f"Expected a list of strings, got {texts!r:.60}.")
        return [prediction._asdict() for prediction in self.classifier(language, other_language).predict(texts)]

    def explain(self, text: str, language: str = AUTO, other_language: bool = True) -> dict[str, Any]:
        """A comment's prediction, each word's weight for it, and each branch's vote."""
        if not isinstance(text, str):
            raise ECMAGError(f"Expected a string, got {text!r:.60}.")
        return self.classifier(language, other_language).explain(text).to_dict()

    def score_file(self, file: str, text_column: str, language: str, other_language: bool) -> tuple[str, str]:
        """A file's report as HTML, and the file in its own format with each row's sentiment added."""
        suffix = format_suffix(file) if format_suffix(file) in (*TEXT_SUFFIXES, *BINARY_SUFFIXES) else ".csv"
        settings = Settings(text_column=text_column.strip(), suffix=suffix)
        study = study_upload(Path(file), settings, self.classifier(language, other_language))
        if not study.scored:
            raise ECMAGError(study.problem)
        return study.report, study.scored

    def show_comment(self, text: str, *, other_language: bool) -> str:
        """The page's view of one comment."""
        if not text.strip():
            return render("demo_comment.html", explanation=None)
        classifier = self.classifier(other_language=other_language)
        language = classifier.predict([text])[0].language
        return render("demo_comment.html", explanation=classifier.explain(text), language=language)
