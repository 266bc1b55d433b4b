"""Show which words gave a comment its label."""

import argparse
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from ecmag.cli.options import add_column_options, add_model_options, load_classifier, open_input, print_notices
from ecmag.cli.terminal import print_json
from ecmag.errors import ECMAGError
from ecmag.terminal import printable

if TYPE_CHECKING:
    from ecmag.inference.classifier import Classifier
    from ecmag.inference.explanation import Explanation

# Backgrounds from the 256-colour palette, palest first: the pages' colour for a label, and grey against it.
SHADES = {"positive": (194, 121, 42), "negative": (224, 217, 203), "mixed": (230, 222, 214), "neutral": (189, 153, 111)}
OTHER_SHADES, AGAINST_SHADES = (225, 183, 141), (254, 251, 247)
BAR_WIDTH = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("file", nargs="?", metavar="FILE", help="comments, in any format that predict reads")
    source.add_argument("--text", action="append", help="explain this comment instead of a file; may be repeated")
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--json", action="store_true", help="print one line of JSON for each comment")
    output.add_argument("--html", type=Path, metavar="PAGE.html", help="write a page instead of printing")
    parser.add_argument("--force", action="store_true", help="replace the page even if ECMAG did not write it")
    add_column_options(parser)
    add_model_options(parser)


def run(args: argparse.Namespace) -> None:
    """Explain each comment, in order."""
    if args.html:
        from ecmag.pages.rendering import check_page_path, statuses, write_page

        check_page_path(args.html, statuses(args.file), force=args.force)
    texts, classifier = _read(args), load_classifier(args)
    # Explanations that scroll by show their own progress.
    on_screen = sys.stdout.isatty() and not args.html
    explanations = _explain(classifier, texts, progress=not on_screen)
    if args.html:
        values = {"explanations": explanations, "model": classifier.model}
        write_page(args.html, "explanations.html", inputs=statuses(args.file), **values)
        return
    for explanation in explanations:
        if args.json:
            print_json(explanation.to_dict())
        else:
            print(_describe(explanation, colour=on_screen and not os.environ.get("NO_COLOR")), end="\n\n")


def _explain(classifier: "Classifier", texts: list[str], *, progress: bool) -> Iterator["Explanation"]:
    """The explanations, then a notice of how many comments were cut."""
    from tqdm import tqdm

    from ecmag.inference.explanation import explain_all
    from ecmag.inference.scoring_files import cut_notices

    cut, bar = 0, {"unit": " comments", "delay": 2, "leave": False, "disable": None if progress else True}
    for explanation in tqdm(explain_all(classifier, texts), total=len(texts), **bar):
        cut += explanation.cut
        yield explanation
    print_notices(cut_notices(cut))


def _read(args: argparse.Namespace) -> list[str]:
    texts = args.text
    if texts is None:
        with open_input(args) as table:
            texts = [text for chunk in table.chunks() for text in table.comments(chunk)]
            print_notices(table.notices)
    if comments := [text for text in texts if text.strip()]:
        return comments
    raise ECMAGError(f"Expected a comment to explain, but {args.file or '--text'} holds no text.")


def _describe(explanation: "Explanation", *, colour: bool) -> str:
    def paint(text: str, strength: float) -> str:
        shades = SHADES.get(explanation.label, OTHER_SHADES) if strength > 0 else AGAINST_SHADES
        shade = (None, *shades)[round(abs(strength) * len(shades))]
        return f"\x1b[38;5;16;48;5;{shade}m{printable(text)}\x1b[0m" if colour and shade else printable(text)

    spans = list(explanation.spans())
    votes = (f"{name} {label} {explanation.branches[name][label]:.0%}" for name, label in explanation.votes.items())
    lines = [
        "".join((space and " ") + paint(word.text, strength) for space, word, strength in spans).lstrip(),
        printable(f"{explanation.label} {explanation.confidence:.0%}  (branches: {', '.join(votes)})"),
    ]
    for _, word, strength in spans:
        bar = ("+" if strength > 0 else "-") * round(abs(strength) * BAR_WIDTH)
        lines.append(f"  {word.weight:+z6.2f} {bar:{BAR_WIDTH}} {paint(word.text, strength)}")
    if explanation.characters_read < len(explanation.text):
        lines.append(f"The model read only the first {explanation.characters_read:,} characters.")
    return "\n".join(lines)
