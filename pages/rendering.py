"""HTML from templates. Jinja escapes every value, so a comment stays text."""

import os
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from ecmag.analysis.quotes import NAME_LENGTH, shorten
from ecmag.errors import ECMAGError
from ecmag.tables import atomic_output
from ecmag.tables.destinations import PAGE_MARK, check_output
from ecmag.tables.notices import plural

PERIOD_FORMATS = {"hour": "%d %b %Y, %H:%M", "day": "%d %b %Y", "week": "%d %b %Y", "month": "%b %Y"}

TEMPLATES = Environment(
    loader=PackageLoader("ecmag.pages"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.globals["page_mark"] = PAGE_MARK
TEMPLATES.filters |= {
    "score": "{:.3f}".format,
    "percent": "{:.0%}".format,
    "css_percent": "{:.1%}".format,
    "signed": "{:+z.1f}".format,
    "number": "{:,}".format,
    "plural": plural,
    "shorten": shorten,
    "words": lambda label: label.replace("_", " "),
    "group_name": lambda name: shorten(name, NAME_LENGTH) or "(empty)",
    "period": lambda start, unit: datetime.fromisoformat(start).strftime(PERIOD_FORMATS[unit]).lstrip("0"),
    # With negative at one edge of a bar and positive at the other, both can be compared down a list.
    "left_to_right": lambda labels: sorted(labels, key=lambda label: (label == "positive") - (label == "negative")),
    "distinct": lambda records, key: sorted({record[key] for record in records}, key=str),
    # Pages get passed on, so they name a checkpoint's folder without the path to it.
    "model_name": lambda model: Path(model).resolve().name if Path(model).is_dir() else model,
}


def render(template: str, **values: Any) -> str:
    """Fill in one of the files in templates/."""
    return TEMPLATES.get_template(template).render(values)


def statuses(*paths: str | os.PathLike[str] | None) -> list[os.stat_result]:
    """What the `inputs` below need to know of those paths that exist."""
    return [Path(path).stat() for path in paths if path and Path(path).exists()]


def check_page_path(path: Path, inputs: Sequence[os.stat_result], *, force: bool) -> None:
    """Refuse, before the work is done, a page that could not be written or would take the place of data."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise ECMAGError(f"Expected a file name that ends in .html for the page, got {path}.")
    check_output(path, inputs, force=force)


def write_page(path: Path, template: str, *, inputs: Sequence[os.stat_result], **values: Any) -> None:
    """Save a page piece by piece, so that a long one need not fit in memory. It is no more readable than `inputs`."""
    with atomic_output(path, inputs=inputs) as draft, draft.open("w", encoding="utf-8", errors="replace") as file:
        file.writelines(TEMPLATES.get_template(template).generate(values))
