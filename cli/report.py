"""Say what people think and why: shares, themes, groups and a trend."""

import argparse
import sys
from pathlib import Path
from typing import Any

from ecmag.cli.options import add_column_options, add_model_options, load_classifier, open_input, print_notices
from ecmag.cli.terminal import print_json
from ecmag.terminal import printable

THEMES_SHOWN = 5
GROUPS_SHOWN = 10
METHODS = {
    "checked": "from the checked rows and the model, with 95% intervals",
    "corrected": "corrected for the model's mistakes, with ranges that allow for them",
    "counted": "as plain counts, with ranges for chance alone; --checked allows for the model's mistakes",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    parser.add_argument("file", nargs="+", metavar="FILE", help="anything that predict reads or has written")
    parser.add_argument("-o", "--output", type=Path, metavar="PAGE.html", help="write the report as one page")
    parser.add_argument("--force", action="store_true", help="replace the page even if ECMAG did not write it")
    parser.add_argument("--json", action="store_true", help="print every figure as JSON, instead of a summary")
    parser.add_argument("--by", metavar="COLUMN", help="compare the values of this column, such as videos")
    parser.add_argument("--date", metavar="COLUMN", help="show a trend over these dates (default: a known export's)")
    parser.add_argument("--date-order", choices=["day-first", "month-first"], help="how to read 03/04/2025")
    parser.add_argument("--weight", metavar="COLUMN", help="weight the shares by these numbers, such as likes")
    parser.add_argument(
        "--about",
        action="append",
        default=[],
        metavar="NAME",
        help="the sentiment towards a name, with any other names for it after commas; may be repeated",
    )
    parser.add_argument("--checked", metavar="FILE", help="rows from ecmag sample --random that you have labelled")
    add_column_options(parser, labels=True)
    add_model_options(parser)


def run(args: argparse.Namespace) -> None:
    """Work out the figures, then write and print them."""
    from ecmag.analysis.report import Questions, report_table
    from ecmag.pages.rendering import check_page_path, statuses
    from ecmag.pages.report import write_report
    from ecmag.tables import Notice

    questions = Questions(**{name: getattr(args, name) for name in Questions.__annotations__})
    with open_input(args) as table:
        inputs = [*table.inputs, *statuses(args.checked)]
        if args.output:
            check_page_path(args.output, inputs, force=args.force)
        report = report_table(table, load_classifier(args), questions, is_named=bool(args.model), progress=True)
    print_notices(Notice(**notice) for notice in report["notices"])
    if args.output:
        write_report(report, args.output, inputs=inputs)
    if args.json:
        print_json(report)
        return
    print("\n".join(map(printable, _summarise(report))))
    print(f"The page is {args.output}." if args.output else "-o report.html writes the whole report.", file=sys.stderr)


def _summarise(report: dict[str, Any]) -> list[str]:
    def ranged(share: dict[str, float]) -> str:
        return "{share:4.0%} ({low:.0%}-{high:.0%})".format_map(share).ljust(len("100% (100%-100%)"))

    weighted = f", weighted by {report['weight']}" if report["weight"] else ""
    lines = [f"Comments: {report['comments']:,}. Shares{weighted}, {METHODS[report['method']]}:"]
    lines += [f"  {ranged(share)} {label}" for label, share in report["shares"].items()]
    for side in ("negative", "positive"):
        if themes := [f"{theme['theme']} ({theme['comments']:,})" for theme in report["themes"][side]]:
            lines.append(f"{side.title()} themes: {', '.join(themes[:THEMES_SHOWN])}")
    if report["groups"]:
        lines.append(f"Negative share by {report['by']}; * is beyond chance:")
    for group in report["groups"][:GROUPS_SHOWN]:
        name = f"{group['name'] or '(empty)'} ({group['comments']:,})"
        lines.append(f"{'*' if group['stands_out'] else ' '} {ranged(group['shares']['negative'])} {name}")
    if trend := report["trend"]:
        lines.append(f"By {trend['unit']}, the negative share is {trend['direction'] or 'neither rising nor falling'}.")
    for about in report["about"]:
        sides = ", ".join(f"{about['shares'][side]['share']:.0%} {side}" for side in ("positive", "negative"))
        lines.append(f"About {about['name']} ({about['comments']:,}): {sides if about['comments'] else 'not found'}")
    return lines
