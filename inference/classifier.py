"""From raw comments to labels, the fast way."""

from collections.abc import Iterable
from functools import cached_property, partial
from os import PathLike, fspath
from typing import Any

import numpy as np

from ecmag.checkpoints.bundled import DEFAULT_MODEL
from ecmag.checkpoints.files import read_settings
from ecmag.checkpoints.graphs import label_names
from ecmag.checkpoints.locating import pinned, resolve_checkpoint
from ecmag.errors import ECMAGError
from ecmag.inference.backends import load_backend
from ecmag.inference.backends.outputs import Outputs
from ecmag.inference.explanation import Explanation, explain_batch
from ecmag.inference.results import Prediction, Scores, predictions, softmax

OTHER_LANGUAGE = "other_language"


class Classifier:
    """Scores comments with a bundled model, a checkpoint folder, an ONNX export or a Hub id."""

    def __init__(
        self,
        model: str | PathLike[str] = DEFAULT_MODEL,
        *,
        revision: str | None = None,
        other_language: bool = True,
        device: str | None = None,
    ) -> None:
        """`revision` pins a Hub model. With `other_language=False`, the other labels share that one's probability."""
        self.model, self.other_language, self.device = pinned(fspath(model), revision), other_language, device
        self.folder = resolve_checkpoint(self.model)
        settings = read_settings(self.folder)
        self.labels: list[str] = label_names(settings) or self.config.labels
        _require_one_label(self.model, settings.get("problem_type"), self.labels)
        self.branches: list[str] = settings.get("branches") or self.config.branches
        self.languages: list[str] = settings.get("languages", [])
        self._stamps = sorted((path.name, path.stat().st_mtime_ns) for path in self.folder.iterdir() if path.is_file())
        self.backend = load_backend(self.folder, settings, device)

    def __reduce__(self) -> tuple[Any, ...]:
        # Workers load the weights for themselves. The stamps make `datasets` drop scores cached from older weights.
        reopen = partial(Classifier, other_language=self.other_language, device=self.device)
        return reopen, (self.model,), {"_stamps": self._stamps}

    @cached_property
    def config(self) -> Any:
        """The checkpoint's `ECMAGConfig`. Scoring does without it, and without the transformers that it imports."""
        from ecmag.checkpoints.loading import load_config

        return load_config(self.folder)

    @cached_property
    def tokenizer(self) -> Any:
        """The checkpoint's `ECMAGTokenizer`, likewise."""
        from ecmag.checkpoints.loading import load_tokenizer

        return load_tokenizer(self.folder)

    def score(self, texts: str | Iterable[str]) -> Scores:
        """The comments' probabilities and languages, and which were cut, from one pass."""
        comments = _as_comments(texts)
        # With no comments, one stands in to give the arrays their shapes.
        outputs, count = self.backend(comments or [""]), len(comments)
        logits, languages = outputs.logits[:count], self._languages(outputs)
        if not self.other_language and OTHER_LANGUAGE in self.labels:
            logits[..., self.labels.index(OTHER_LANGUAGE)] = -np.inf
        votes = {name: logits[:, column] for column, name in enumerate(self.branches, 1)}
        fused = logits[:, 0]
        return Scores(softmax(fused), languages and languages[:count], outputs.cut[:count], votes, fused)

    def predict(self, texts: str | Iterable[str]) -> list[Prediction]:
        """One prediction for each comment, in order."""
        return predictions(self.score(texts), self.labels)

    def predict_proba(self, texts: str | Iterable[str]) -> np.ndarray:
        """A row of probabilities for each comment, in the order of `labels`."""
        return self.score(texts).probabilities

    def branch_proba(self, texts: str | Iterable[str]) -> dict[str, np.ndarray]:
        """Each branch's own probabilities, before fusion and calibration."""
        return self.score(texts).branches

    def explain(self, text: str) -> Explanation:
        """Each word's weight for the predicted label, and each branch's vote."""
        return next(explain_batch(self, [text]))

    def _languages(self, outputs: Outputs) -> list[str] | None:
        if outputs.language_logits is None:
            return None
        best = zip(outputs.language_logits.argmax(1).tolist(), outputs.has_words.tolist(), strict=True)
        return [self.languages[index] if has_words else "" for index, has_words in best]


def _require_one_label(model: str, problem_type: str | None, labels: list[str]) -> None:
    if len(labels) == 1 or problem_type not in (None, "single_label_classification"):
        raise ECMAGError(
            f"Expected a model that gives each comment one label, but {model} is for {problem_type or 'regression'}. "
            "Run it with transformers' pipeline."
        )


def _as_comments(texts: str | Iterable[str]) -> list[str]:
    comments = [texts] if isinstance(texts, str) else list(texts)
    for index, comment in enumerate(comments):
        if not isinstance(comment, str):
            raise ECMAGError(
                f"Comment {index} is {comment!r:.40}, of type {type(comment).__name__}, where text was expected. "
                "Drop or fill in missing values first."
            )
    return comments
