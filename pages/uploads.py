"""What the demo makes of a file: a report, downloads, the lists to choose from, and any question."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import mkdtemp
from typing import NamedTuple

from ecmag.analysis.report import Questions, report_table
from ecmag.errors import ECMAGError
from ecmag.inference.classifier import Classifier
from ecmag.inference.scoring_files import score_table
from ecmag.pages.report import render_report, write_report
from ecmag.pages.summary_sheet import summary_rows
from ecmag.tables import Table, UnclearError, list_sheets, open_table

NO_DATE = "no date"
# What to do on the page, for each of the command's questions.
HINTS = {
    "sheet": "Choose a sheet.",
    "text_column": "Choose the column of comments, or say under “More” that there is no header.",
    "skip_rows": "Under “More”, give the number of rows above the header, or say that there is none.",
    "date": "Choose another column.",
    "date_order": "Choose the order of the dates.",
}
SENTENCE_WITH_FLAG = re.compile(r"(?<=\. )[^.]* --[a-z].*")


class Settings(NamedTuple):
    """What the visitor chose. Whatever is empty is worked out."""

    sheet: str = ""
    text_column: str = ""
    by: str = ""
    date: str = ""
    date_order: str = ""
    weight: str = ""
    about: str = ""
    skip_rows: float | None = None
    no_header: bool = False
    suffix: str = ".xlsx"


@dataclass
class Study:
    """As much as could be made of a file before any problem stopped it."""

    sheets: list[str] = field(default_factory=list)
    columns: list[str] = field(default_factory=list)
    # What was worked out, by the name of its setting.
    found: dict[str, str | None] = field(default_factory=dict)
    problem: str = ""
    question: str = ""
    report: str = ""
    page: str | None = None
    scored: str | None = None


def study_upload(upload: Path, settings: Settings, classifier: Classifier) -> Study:
    """Read, score and report a file. The downloads go beside it, where Gradio serves them and clears them away."""
    study, stem = Study(), Path(upload.name.removesuffix(".gz")).stem
    with _noting_problems(study, upload):
        if not upload.exists():
            raise ECMAGError(f"{upload.name} was deleted after an hour, as every upload is. Drop it again.")
        study.sheets = list_sheets(upload)
        with open_table(upload, name=upload.name, **_reading_options(settings)) as table:
            study.columns, study.found["date"] = table.fields, table.date_column
            study.found["sheet"] = None if settings.sheet else table.sheet
            study.found["text_column"] = None if settings.text_column else table.fields[table.text_index]
            _write(study, table, settings, classifier, Path(mkdtemp(dir=upload.parent), stem))
    return study


def _write(study: Study, table: Table, settings: Settings, classifier: Classifier, start: Path) -> None:
    report = None
    # A model without sentiment labels, or a column without dates, costs the report but not the scores.
    with _noting_problems(study, start):
        report = report_table(table, classifier, _questions(settings), is_named=False)
    scored, sheets = f"{start}-scored{settings.suffix}", {"Summary": summary_rows(report)} if report else {}
    with _noting_problems(study, start):
        summary = score_table(classifier, table, scored, sheets=sheets)
        study.scored = scored
        if report:
            report["notices"] += [notice._asdict() for notice in summary.notices if notice.kind == "guarded"]
    if report:
        if any(notice["kind"] == "date_order" for notice in report["notices"]):
            study.question = "date_order"
        study.report, study.page = render_report(report), f"{start}-report.html"
        write_report(report, study.page)


def _reading_options(settings: Settings) -> dict[str, str | int | bool | None]:
    skip_rows = int(settings.skip_rows) if settings.skip_rows else None
    chosen = {"sheet": settings.sheet or None, "text_column": settings.text_column or None}
    return {**chosen, "skip_rows": skip_rows, "header": not settings.no_header}


def _questions(settings: Settings) -> Questions:
    return Questions(
        by=settings.by,
        date="" if settings.date == NO_DATE else settings.date or None,
        date_order=settings.date_order or None,
        weight=settings.weight,
        about=[name.strip() for name in settings.about.split(",") if name.strip()],
    )


@contextmanager
def _noting_problems(study: Study, path: Path) -> Iterator[None]:
    """Keep a user's mistake for the page, without the command's flags or the server's folders."""
    try:
        yield
    except UnclearError as error:
        study.problem, study.question = f"{error.message} {HINTS.get(error.option, '')}", error.option
        if error.option == "text_column":
            study.columns = error.choices
    except ECMAGError as error:
        study.problem = SENTENCE_WITH_FLAG.sub("", str(error))
    study.problem = study.problem.replace(str(path), path.name).strip()
