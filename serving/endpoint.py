"""What a published repo's handler.py runs."""

from pathlib import Path
from typing import Any

from ecmag.inference.classifier import Classifier
from ecmag.serving.classification import read_request


class Endpoint:
    """Answers one request at a time, with the model in a folder."""

    def __init__(self, folder: Path) -> None:
        self.classifier = Classifier(folder)

    def __call__(self, body: Any) -> list[list[dict[str, Any]]]:
        request = read_request(body)
        return request.answer(self.classifier.labels, self.classifier.score(request.comments).logits)
