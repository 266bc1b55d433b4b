"""What the demo does, for its page and for its HTTP API alike."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from ecmag import LANGUAGES
from ecmag.errors import ECMAGError
from ecmag.inference.classifier import Classifier
from ecmag.inference.language import choose_language
from ecmag.inference.scoring_files import score_file
from ecmag.pages.rendering import render
from ecmag.tables.source import format_suffix
from ecmag.tables.writing import BINARY_SUFFIXES, TEXT_SUFFIXES

AUTO = "auto"


class Service:
    """Answers with one model, or without one, with the bundled model for each request's language."""

    def __init__(self, model: str | None) -> None:
        self.model = model
        self.languages = [AUTO] if model else [AUTO, *LANGUAGES]
        self._load = cache(Classifier)

    def classifier(self, texts: Sequence[str], language: str, other_language: bool) -> Classifier:
        """The model for a request. A visitor chooses among `languages`, and can never name a path or a Hub id."""
        if language not in self.languages:
            raise ECMAGError(f"Expected {' or '.join(self.languages)} for the language, got {language!r:.40}.")
        if not isinstance(other_language, bool):
            raise ECMAGError(f"Expected true or false for other_language, got {other_language!r:.40}.")
        if not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
            raise ECMAGError(f"Expected a list of strings for /predict and a string for /explain, got {texts!r:.60}.")
        model = self.model or (choose_language(texts) if language == AUTO else language)
        return self._load(model, other_language=other_language)

    def predict(self, texts: list[str], language: str = AUTO, other_language: bool = True) -> list[dict[str, Any]]:
        """Each comment's label, confidence and probabilities."""
        return [prediction._asdict() for prediction in self.classifier(texts, language, other_language).predict(texts)]

    def explain(self, text: str, language: str = AUTO, other_language: bool = True) -> dict[str, Any]:
        """A comment's prediction, each word's weight for it, and each branch's vote."""
        return self.classifier([text], language, other_language).explain(text).to_dict()

    def show_comment(self, text: str, language: str, other_language: bool) -> str:
        """The page's view of one comment."""
        if not text.strip():
            return render("demo_comment.html", explanation=None)
        classifier = self.classifier([text], language, other_language)
        return render("demo_comment.html", explanation=classifier.explain(text), model=classifier.model)

    def score_file(self, file: str | None, text_column: str, language: str, other_language: bool) -> tuple[str, Any]:
        """A chart of a file's labels, and the file with each row's sentiment added."""
        if file is None:
            return "", None
        upload, suffix, used = Path(file), format_suffix(file), []

        def load() -> Classifier:
            used.append(self.classifier([], language, other_language))
            return used[0]

        # Beside the upload, so that Gradio serves it in place and clears both away.
        scored = Path(mkdtemp(dir=upload.parent), f"{Path(upload.name.removesuffix('.gz')).stem}-scored.csv")
        if suffix in (*TEXT_SUFFIXES, *BINARY_SUFFIXES):
            scored = scored.with_suffix(suffix)
        try:
            summary = score_file(load, upload, scored, text_column=text_column.strip() or None)
        except ECMAGError as error:
            raise ECMAGError(str(error).replace(str(upload), upload.name)) from error
        return render("demo_file.html", summary=summary, model=used[0].model), str(scored)
