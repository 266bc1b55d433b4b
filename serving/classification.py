"""The Hub's text-classification format. No message here quotes a comment, since a host may log its errors."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ecmag.errors import ECMAGError
from ecmag.inference.results import softmax

EXAMPLE = '{"inputs": "Padam semma mass"}'
PARAMETERS = ("top_k", "function_to_apply", "truncation")
FUNCTIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "softmax": softmax,
    "sigmoid": lambda logits: np.exp(-np.logaddexp(0, -logits)),  # in a form that cannot overflow
    "none": lambda logits: logits,
}
JSON_TYPES = {str: "a string", list: "a list", dict: "an object", bool: "true or false", type(None): "nothing"}


class Request(NamedTuple):
    """Comments, and how their scores are wanted."""

    comments: list[str]
    top_k: int | None
    function: str

    def answer(self, labels: list[str], logits: np.ndarray) -> list[list[dict[str, Any]]]:
        """A list of labels, best first, for each comment. The Hub's clients expect that nesting for one comment too."""
        rankings = (-logits).argsort(axis=1, kind="stable")[:, : self.top_k].tolist()
        scores = FUNCTIONS[self.function](logits).tolist()
        switched_off = np.flatnonzero(np.isneginf(logits).any(axis=0)).tolist()  # by other_language=False
        return [
            [{"label": labels[index], "score": row[index]} for index in ranking if index not in switched_off]
            for ranking, row in zip(rankings, scores, strict=True)
        ]


def read_request(body: Any) -> Request:
    """Check a request's parsed JSON."""
    if not isinstance(body, dict):
        raise ECMAGError(f"Expected an object such as {EXAMPLE}, got {_kind(body)}.")
    inputs = body.get("inputs")
    if isinstance(inputs, list):
        comments = [_comment(item, f'"inputs"[{index}]') for index, item in enumerate(inputs)]
    else:
        comments = [_comment(inputs, '"inputs"')]
    return Request(comments, *_read_parameters(body.get("parameters") or {}))


def _comment(item: Any, place: str) -> str:
    if isinstance(item, dict) and "text" in item:
        if item.get("text_pair") is not None:
            raise ECMAGError(f'Expected one comment in {place}, got a pair. Leave out "text_pair".')
        item = item["text"]
    if not isinstance(item, str):
        raise ECMAGError(
            f"Expected a comment in {place}, got {_kind(item)}. Send a string or a list of strings, as in {EXAMPLE}."
        )
    return item


def _read_parameters(parameters: Any) -> tuple[int | None, str]:
    if not isinstance(parameters, dict):
        raise ECMAGError(f'Expected an object in "parameters", got {_kind(parameters)}.')
    given = {name: value for name, value in parameters.items() if value is not None}
    if unknown := given.keys() - PARAMETERS:
        raise ECMAGError(f"Expected parameters among {', '.join(PARAMETERS)}, got {min(unknown)!r:.40}. Leave it out.")
    top_k, function = given.get("top_k"), given.get("function_to_apply", "softmax")
    if top_k is not None and (type(top_k) is not int or top_k < 1):
        raise ECMAGError(f"Expected a whole number from 1 for top_k, got {top_k!r:.40}. Leave it out for every label.")
    if not isinstance(function, str) or function.lower() not in FUNCTIONS:
        raise ECMAGError(f"Expected one of {', '.join(FUNCTIONS)} for function_to_apply, got {function!r:.40}.")
    if given.get("truncation", True) is not True:
        raise ECMAGError("Expected true for truncation, since a long comment is always cut. Leave it out.")
    return top_k, function.lower()


def _kind(value: Any) -> str:
    return JSON_TYPES.get(type(value), "a number")
