"""Filling in the Markdown templates."""

import json
import re
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader


def literal(text: str) -> str:
    """A user's label or name as Markdown that shows just that text."""
    return re.sub(r"[\\`*\[\]<>|&#$~]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(text.split()))


def metric_name(metric: str) -> str:
    """weighted_f1 as "Weighted F1"."""
    return metric.replace("_", " ").capitalize().replace("f1", "F1")


def render(template: str, **values: Any) -> str:
    """A template's text, without its last line break."""
    environment = Environment(loader=FileSystemLoader(Path(__file__).parent / "templates"), trim_blocks=True)
    environment.filters |= {
        "literal": literal,
        "metric_name": metric_name,
        "quoted": lambda text: json.dumps(text, ensure_ascii=False),
    }
    return environment.get_template(template).render(values)
