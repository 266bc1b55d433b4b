"""Serves an ECMAG repo on Inference Endpoints. It needs nothing but the repo and its requirements.txt."""

from typing import Any

from transformers import pipeline

BATCH_SIZE = 32
PARAMETERS = ("top_k", "function_to_apply")


class EndpointHandler:
    """Answers {"inputs": comment} with labels and scores, best first; a list of comments gets a list of those."""

    def __init__(self, path: str = ".") -> None:
        self.classify = pipeline("text-classification", model=str(path), trust_remote_code=True)

    def __call__(self, data: dict[str, Any]) -> list[Any]:
        inputs, parameters = data.get("inputs"), data.get("parameters") or {}
        comments = inputs if isinstance(inputs, list) else [inputs]
        if not all(isinstance(comment, str) for comment in comments):
            raise ValueError(f'Expected "inputs" to be a comment or a list of comments, got {inputs!r:.80}.')
        if unknown := sorted(set(parameters) - set(PARAMETERS)):
            raise ValueError(f"Expected parameters among {', '.join(PARAMETERS)}, got {', '.join(unknown)}.")
        answers = self.classify(comments, batch_size=BATCH_SIZE, **{"top_k": None, **parameters}) if comments else []
        return answers if isinstance(inputs, list) else answers[0]
