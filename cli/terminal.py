"""Printing that several commands share."""

import json
from typing import Any

from ecmag.terminal import printable


def print_json(value: Any) -> None:
    """Print one line of JSON, with native script left readable."""
    print(printable(json.dumps(value, ensure_ascii=False)))
