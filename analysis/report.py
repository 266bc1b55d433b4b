"""What people think, and why: every figure of `ecmag report`, in plain types that JSON can hold."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ecmag.analysis.about import find_about
from ecmag.analysis.checked import checked_shares, read_checked
from ecmag.analysis.comments import Comments
from ecmag.analysis.comparing import is_large_enough, rank, stands_out
from ecmag.analysis.copies import count_copies
from ecmag.analysis.dates import ORDERS
from ecmag.analysis.folders import hide_folders
from ecmag.analysis.highlights import find_highlights
from ecmag.analysis.passages import Names
from ecmag.analysis.reasons import WHOLE, find_reasons
from ecmag.analysis.scoring import Scorer, check_sides
from ecmag.analysis.shares import DECIMALS
from ecmag.analysis.trend import find_trend
from ecmag.errors import ECMAGError
from ecmag.inference.classifier import Classifier
from ecmag.inference.scoring_files import CHUNK_ROWS, cut_notices, show_progress
from ecmag.tables import Table, open_table
from ecmag.tables.source import PathLike

GROUPS_WITH_THEMES = 100


@dataclass(frozen=True, kw_only=True)
class Questions:
    """What a report is asked. Each has the name of the command's flag."""

    by: str | None = None
    date: str | None = None
    date_order: str | None = None
    weight: str | None = None
    about: Sequence[str] = ()
    checked: PathLike | None = None
    label_column: str | None = None

    def __post_init__(self) -> None:
        if self.date_order not in (None, *ORDERS):
            raise ECMAGError(f"Expected {' or '.join(ORDERS)} for the order of dates, got {self.date_order!r:.40}.")
        if self.checked and self.weight:
            raise ECMAGError(
                "A random sample misses the few heavy rows that decide weighted shares. Leave out --weight."
            )
        if self.label_column and not self.checked:
            raise ECMAGError("--label-column names a column of the file given to --checked, and there is none.")


def report(
    source: PathLike | Sequence[PathLike], *, model: Classifier | PathLike | None = None, **options: Any
) -> dict[str, Any]:
    """The figures for a file, a folder or a list of them. `options` are those of `Questions` and of `open_table`."""
    questions = Questions(**{name: options.pop(name) for name in Questions.__annotations__ if name in options})
    with open_table(source, **options) as table:
        classifier = model if isinstance(model, Classifier) else Classifier(model) if model else Classifier()
        return report_table(table, classifier, questions, is_named=model is not None)


def report_table(
    table: Table, classifier: Classifier, questions: Questions, *, is_named: bool, progress: bool = False
) -> dict[str, Any]:
    """The figures for an open table. `is_named` says that the user chose the model."""
    names = Names([questions.about] if isinstance(questions.about, str) else questions.about)
    if names.names:
        check_sides(classifier.labels)
    scorer, text_column = Scorer(table, classifier, is_named=is_named), table.fields[table.text_index]
    checked = questions.checked and read_checked(questions.checked, scorer.labels, text_column, questions.label_column)
    columns = {"by": questions.by, "date": questions.date, "weight": questions.weight}
    with Comments(table, scorer, date_order=questions.date_order, **columns) as comments:
        chunks = table.chunks(size=CHUNK_ROWS)
        comments.add(show_progress(chunks, table.rows) if progress else chunks)
        trend, whole = find_trend(comments, is_asked=bool(questions.date)), comments.shares()
        figures: dict[str, Any] = {
            "file": Path(table.name).name,
            "model": classifier.model if scorer.is_models_work else None,
            "method": "checked" if checked else "corrected" if scorer.correction else "counted",
            "weight": comments.weight,
            **whole.describe([0], comments.labels)[0],
            **(checked_shares(comments, checked, whole.counts[0]) if checked else {"checked": 0}),
            "without_text": comments.without_text,
            "copies": count_copies(comments.column("fingerprints")),
            "languages": _languages(comments),
            "by": comments.by,
            **_explain(comments, _groups(comments), trend),
            "about": find_about(comments, classifier, names) if names.names else [],
            "highlights": find_highlights(comments),
        }
    notices = [*table.notices, *cut_notices(scorer.cut), *(checked.notices if checked else ())]
    figures["notices"] = [notice._asdict() for notice in notices]
    hide_folders(figures, table, questions.checked)
    return figures


def _languages(comments: Comments) -> dict[str, dict[str, float]]:
    return {
        language or "none": {"comments": count, "share": round(count / comments.count, DECIMALS)}
        for language, count in comments.languages.most_common()
    }


def _groups(comments: Comments) -> dict[int, dict[str, Any]]:
    """By their numbers, in order of rank."""
    if comments.by is None:
        return {}
    names, negative = list(comments.groups), comments.labels.index("negative")
    shares = comments.shares("groups", len(names))
    order, marks, is_ranked = rank(shares, negative), stands_out(shares, negative), is_large_enough(shares).tolist()
    return {
        group: {"name": names[group], **figures, "ranked": is_ranked[group], "stands_out": marks[group]}
        for group, figures in zip(order, shares.describe(order, comments.labels), strict=True)
    }


def _explain(comments: Comments, groups: dict[int, dict[str, Any]], trend: dict[str, Any] | None) -> dict[str, Any]:
    """Give themes to the whole, to the first groups, and to the most negative period that stands out."""
    parts = {("groups", number): group for number, group in list(groups.items())[:GROUPS_WITH_THEMES]}
    if peaks := [period for period in (trend["periods"] if trend else ()) if period["stands_out"] == "more"]:
        peak = max(peaks, key=lambda period: period["shares"]["negative"]["low"])
        parts["periods", peak["number"]] = peak
    reasons = find_reasons(comments, list(parts))
    for scope, part in parts.items():
        part["themes"] = reasons[scope]
    return {"themes": reasons[WHOLE], "groups": list(groups.values()), "trend": trend}
