"""HTML from templates. Jinja escapes every value, so a comment stays text."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from ecmag.errors import ECMAGError
from ecmag.tables import atomic_output

TEMPLATES = Environment(
    loader=PackageLoader("ecmag.pages"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters |= {
    "score": "{:.3f}".format,
    "percent": "{:.0%}".format,
    "number": "{:,}".format,
    # Pages get passed on, so they name a checkpoint's folder without the path to it.
    "model_name": lambda model: Path(model).resolve().name if Path(model).is_dir() else model,
}


def render(template: str, **values: Any) -> str:
    """Fill in one of the files in templates/."""
    return TEMPLATES.get_template(template).render(values)


def check_page_path(path: Path, *, source: str | None) -> None:
    """Refuse, before the work is done, a page that could not be written or would take the place of data."""
    if path.suffix.lower() not in (".html", ".htm") or path.is_dir():
        raise ECMAGError(f"Expected a file name that ends in .html for the page, got {path}.")
    if not path.parent.is_dir():
        raise ECMAGError(f"Cannot write {path}: there is no folder {path.parent}. Create it first.")
    if source and path.exists() and Path(source).exists() and path.samefile(source):
        raise ECMAGError(f"{path} is the input, which is never overwritten. Give the page another name.")


def write_page(path: Path, template: str, **values: Any) -> None:
    """Save a page piece by piece, so that a long one need not fit in memory."""
    with atomic_output(path) as draft, draft.open("w", encoding="utf-8", errors="backslashreplace") as file:
        file.writelines(TEMPLATES.get_template(template).generate(values))
