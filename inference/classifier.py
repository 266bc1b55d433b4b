"""From raw comments to labels, the fast way."""

from collections.abc import Iterable
from functools import partial
from os import PathLike, fspath
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ecmag.checkpoints.loading import load_config, load_tokenizer, resolve_checkpoint
from ecmag.errors import ECMAGError
from ecmag.inference.backends import load_backend

if TYPE_CHECKING:
    from ecmag.inference.explanation import Explanation

OTHER_LANGUAGE = "other_language"
# Bounds the memory that a call takes beyond its input and output.
CHUNK_SIZE = 32_768


class Prediction(NamedTuple):
    """A comment's most likely label, that label's probability, and every label's."""

    label: str
    confidence: float
    probabilities: dict[str, float]


class Classifier:
    """Scores comments with a bundled language, a checkpoint folder, an ONNX export or a Hub id."""

    def __init__(
        self, model: str | PathLike[str] = "tamil", *, other_language: bool = True, device: str | None = None
    ) -> None:
        """With `other_language=False`, that label is never given and the others share its probability."""
        self.model, self.other_language, self.device = fspath(model), other_language, device
        self.folder = resolve_checkpoint(self.model)
        self.config = load_config(self.folder)
        self.labels: list[str] = self.config.labels
        self.tokenizer = load_tokenizer(self.folder)
        self._stamps = sorted((path.name, path.stat().st_mtime_ns) for path in self.folder.iterdir() if path.is_file())
        self._backend = load_backend(self.folder, self.tokenizer, device)

    def __reduce__(self) -> tuple[Any, ...]:
        # Workers load the weights for themselves. The stamps make `datasets` drop scores cached from older weights.
        reopen = partial(Classifier, other_language=self.other_language, device=self.device)
        return reopen, (self.model,), {"_stamps": self._stamps}

    def predict(self, texts: str | Iterable[str]) -> list[Prediction]:
        """One prediction for each comment, in order."""
        probabilities = self.predict_proba(texts)
        # Rows made one at a time, since a list for each would set off Python's garbage collector.
        labels, rows = self.labels, zip(*probabilities.T.tolist(), strict=True)
        return [
            Prediction(labels[best], row[best], dict(zip(labels, row, strict=True)))
            for best, row in zip(probabilities.argmax(1).tolist(), rows, strict=True)
        ]

    def predict_proba(self, texts: str | Iterable[str]) -> np.ndarray:
        """A row of probabilities for each comment, in the order of `labels`."""
        return self._probabilities(texts)[:, 0]

    def branch_proba(self, texts: str | Iterable[str]) -> dict[str, np.ndarray]:
        """Each branch's own probabilities, before fusion and calibration."""
        votes = self._probabilities(texts)[:, 1:]
        return {name: votes[:, index] for index, name in enumerate(self.config.branches)}

    def explain(self, text: str) -> "Explanation":
        """Each word's weight for the predicted label, and each branch's vote."""
        from ecmag.inference.explanation import explain

        return explain(self, text)

    def _probabilities(self, texts: str | Iterable[str]) -> np.ndarray:
        comments = _as_comments(texts)
        logits = np.empty((len(comments), 1 + len(self.config.branches), len(self.labels)), np.float64)
        for start in range(0, len(comments), CHUNK_SIZE):
            logits[start : start + CHUNK_SIZE] = self._backend(comments[start : start + CHUNK_SIZE])
        if not self.other_language and OTHER_LANGUAGE in self.labels:
            logits[..., self.labels.index(OTHER_LANGUAGE)] = -np.inf
        odds = np.exp(logits - logits.max(2, keepdims=True))
        return odds / odds.sum(2, keepdims=True)


def _as_comments(texts: str | Iterable[str]) -> list[str]:
    comments = [texts] if isinstance(texts, str) else list(texts)
    for index, comment in enumerate(comments):
        if not isinstance(comment, str):
            raise ECMAGError(
                f"Comment {index} is {comment!r:.40}, of type {type(comment).__name__}, where text was expected. "
                "Drop or fill in missing values first."
            )
    return comments
