"""The API's description in OpenAPI."""

from typing import Any

from ecmag.serving.access import TOKEN_VARIABLE
from ecmag.serving.classification import FUNCTIONS
from ecmag.serving.limits import LONGEST_COMMENT, MOST_BYTES, MOST_COMMENTS

TEXT = {"type": "string", "maxLength": LONGEST_COMMENT}
COMMENT = {"oneOf": [TEXT, {"type": "object", "required": ["text"], "properties": {"text": TEXT}}]}
PARAMETERS = {
    "top_k": {"type": "integer", "minimum": 1, "description": "How many labels a comment gets. By default, all."},
    "function_to_apply": {
        "enum": list(FUNCTIONS),
        "description": "softmax, the default, gives probabilities. none gives logits, and sigmoid each one's sigmoid.",
    },
    "truncation": {"const": True, "description": "May be true, and changes nothing: a long comment is always cut."},
}
# No emoji: many OpenAPI tools read JSON as YAML, and fail on an escaped one.
EXAMPLE_REQUEST = {"inputs": ["Padam semma mass", "கதை நல்லா இல்ல"], "parameters": {"top_k": 2}}
REQUEST = {
    "type": "object",
    "required": ["inputs"],
    "properties": {
        "inputs": {"oneOf": [COMMENT, {"type": "array", "items": COMMENT, "maxItems": MOST_COMMENTS}]},
        "parameters": {"type": "object", "properties": PARAMETERS, "additionalProperties": False},
    },
    "examples": [EXAMPLE_REQUEST],
}
REFUSALS = {
    "400": "The body is not such a request.",
    "401": "The server has a token, and the request lacks it.",
    "403": "The server has no token, and the request came from another site or for another host name.",
    "413": f"Over {MOST_BYTES:,} bytes, {MOST_COMMENTS:,} comments, or {LONGEST_COMMENT:,} characters in a comment.",
}


def describe_api(labels: list[str], *, needs_token: bool) -> dict[str, Any]:
    """The OpenAPI document of a server whose model has these labels."""
    ranking = {"type": "array", "items": _object(label={"type": "string", "enum": labels}, score={"type": "number"})}
    text = {"type": "string"}
    classify = {
        "operationId": "classify",
        "summary": "Label a comment, or a list of them, in the Hub's text-classification format.",
        "security": [{"token": []}] if needs_token else [],
        "requestBody": _json("A comment or a list of them, as typed.", REQUEST) | {"required": True},
        "responses": {
            "200": _json("For each comment, a list of labels, best first.", {"type": "array", "items": ranking}),
            **{status: _json(cause, _object(error=text)) for status, cause in REFUSALS.items()},
        },
    }
    health = {
        "operationId": "health",
        "summary": "Check that the server is up. It needs no token.",
        "responses": {"200": _json("The model is loaded.", _object(status=text))},
    }
    token = {"type": "http", "scheme": "bearer", "description": f"The server's {TOKEN_VARIABLE}."}
    return {
        "openapi": "3.1.0",
        "info": {"title": "ECMAG", "version": "1"},
        "paths": {"/": {"post": classify}, "/health": {"get": health}},
        "components": {"securitySchemes": {"token": token}},
    }


def _object(**properties: Any) -> dict[str, Any]:
    return {"type": "object", "required": list(properties), "properties": properties}


def _json(description: str, schema: dict[str, Any]) -> dict[str, Any]:
    return {"description": description, "content": {"application/json": {"schema": schema}}}
