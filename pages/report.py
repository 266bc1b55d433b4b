"""The report's figures as a page."""

import os
from base64 import b64encode
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any

from ecmag.pages.rendering import render, write_page
from ecmag.tables.source import PathLike

SCRIPT = (Path(__file__).parent / "templates" / "report" / "comments.js").read_text("utf-8")
# The page lets this one script run, and no other.
SCRIPT_HASH = f"sha256-{b64encode(sha256(SCRIPT.encode()).digest()).decode()}"
COMMENTS_AT_A_TIME = 10


def write_report(report: dict[str, Any], path: PathLike, *, inputs: Sequence[os.stat_result] = ()) -> None:
    """Save what `ecmag.report` gives as one page, no more readable than `inputs`."""
    values = {"script": SCRIPT, "script_hash": SCRIPT_HASH, "page_size": COMMENTS_AT_A_TIME}
    write_page(Path(path), "report.html", inputs=inputs, report=report, **values)


def render_report(report: dict[str, Any]) -> str:
    """The report as part of another page, which must bring its style and SCRIPT."""
    return render("report/body.html", report=report, page_size=COMMENTS_AT_A_TIME)
