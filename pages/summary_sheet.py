"""A report's main figures as the rows of a spreadsheet."""

from typing import Any

SIDES = ("negative", "positive")
RANGE = ("share", "low", "high")


def summary_rows(report: dict[str, Any]) -> list[list[Any]]:
    """Tables of the shares, themes, groups, periods and names, with an empty row between them."""
    shares = [[label, *map(share.get, RANGE), share["count"]] for label, share in report["shares"].items()]
    themes = [
        [theme["theme"], side, theme["comments"], *theme["quotes"]]
        for side in SIDES
        for theme in report["themes"][side]
    ]
    rows = [["Sentiment", "Share", "Low", "High", "Labelled so"], *shares]
    rows += [[], ["Theme", "Side", "Comments", "Quotes"], *themes]
    trend = report["trend"] or {"unit": "", "periods": []}
    tables = [(report["by"], "name", report["groups"]), (trend["unit"].title(), "start", trend["periods"])]
    for heading, key, parts in [*tables, ("About", "name", report["about"])]:
        if parts:
            rows += [[], [heading, "Comments", "Negative", "Low", "High", "Positive", "Low", "High", "Stands out"]]
            rows += [_part(part[key], part) for part in parts]
    return rows


def _part(name: str, part: dict[str, Any]) -> list[Any]:
    figures = [part["shares"][side][figure] for side in SIDES for figure in RANGE]
    return [name, part["comments"], *figures, part.get("stands_out") and f"{part['stands_out']} negative"]
