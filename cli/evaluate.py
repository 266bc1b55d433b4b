"""Compare a model's answers with the labels in a file."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ecmag.cli.options import add_column_options, add_model_options, load_classifier, print_notices, reading_options
from ecmag.cli.terminal import print_json
from ecmag.errors import ECMAGError
from ecmag.terminal import printable

if TYPE_CHECKING:
    import numpy as np

    from ecmag.inference.classifier import Classifier

MISTAKES_SHOWN = 25
METRICS = ("precision", "recall", "f1")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    parser.add_argument("file", metavar="FILE", help="labelled comments, in any format that predict reads")
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")
    parser.add_argument(
        "--report", type=Path, metavar="PAGE.html", help="also write a page, with charts and the surest mistakes"
    )
    parser.add_argument("--force", action="store_true", help="replace the page even if ECMAG did not write it")
    add_column_options(parser, labels=True)
    add_model_options(parser)


def run(args: argparse.Namespace) -> None:
    """Score the file, then print the figures."""
    from ecmag.analysis.evaluation import Evaluation
    from ecmag.pages.rendering import check_page_path, statuses, write_page
    from ecmag.tables.labels import match_labels

    if args.report:
        check_page_path(args.report, statuses(args.file), force=args.force)
    texts, names = _read(args)
    classifier = load_classifier(args)
    references = match_labels(names, classifier.labels)
    evaluation = Evaluation(texts, references, _score(classifier, texts), classifier.labels)
    summary = evaluation.summary()
    if not args.other_language and (count := summary["labels"].get("other_language", {}).get("comments")):
        print(f"With --no-other-language, rows labelled other_language count as mistakes: {count:,}.", file=sys.stderr)
    if args.report:
        about = {"file": Path(args.file).name, "model": classifier.model, "other_language": args.other_language}
        about |= {"summary": summary, "mistakes": evaluation.mistakes(MISTAKES_SHOWN)}
        write_page(args.report, "evaluation.html", inputs=statuses(args.file), **about)
    if args.json:
        print_json({"model": classifier.model, **summary})
    else:
        print(_describe(summary))


def _read(args: argparse.Namespace) -> tuple[list[str], list[str]]:
    """The rows that `predict` would give a label: those with text."""
    from ecmag.tables import read_examples

    texts, names = examples = read_examples(args.file, label_column=args.label_column, **reading_options(args))
    print_notices(examples.notices)
    if not any(texts):
        raise ECMAGError(f"{args.file} has labels but no comments. Name their column with --text-column.")
    if empty := texts.count(""):
        print(f"Rows left out for having no text: {empty:,}.", file=sys.stderr)
    return list(filter(None, texts)), [name for text, name in zip(texts, names, strict=True) if text]


def _score(classifier: "Classifier", texts: list[str]) -> "np.ndarray":
    import numpy as np
    from tqdm import tqdm

    from ecmag.inference.scoring_files import cut_notices

    # Steps small enough for a slow model's bar to move, and large enough to keep a fast model fast.
    step, parts = max(500, len(texts) // 10), []
    with tqdm(desc="Scoring", total=len(texts), unit=" comments", delay=2, leave=False, disable=None) as bar:
        for start in range(0, len(texts), step):
            parts.append(classifier.score(texts[start : start + step]))
            bar.update(len(parts[-1].cut))
    print_notices(cut_notices(sum(int(part.cut.sum()) for part in parts)))
    return np.concatenate([part.probabilities for part in parts])


def _describe(summary: dict[str, Any]) -> str:
    def ranged(name: str) -> str:
        return "{:.3f} ({:.3f}-{:.3f})".format(summary[name], *summary["intervals"][name])

    labels = summary["labels"]
    averages = [[kind, *(ranged(f"{kind}_{metric}") for metric in METRICS)] for kind in ("weighted", "macro")]
    by_label = [
        [label, *(f"{scores[metric]:.3f}" for metric in METRICS), f"{scores['comments']:,}"]
        for label, scores in labels.items()
    ]
    counts = [
        [label, *(f"{count:,}" for count in row)]
        for label, row in zip(labels, summary["confusion_matrix"], strict=True)
    ]
    return "\n\n".join(
        [
            f"Comments: {summary['comments']:,}. In brackets, 95% bootstrap intervals.",
            _table([["", "precision", "recall", "F1"], *averages]),
            f"accuracy {ranged('accuracy')}, calibration error {summary['calibration_error']:.3f}",
            _table([["", "precision", "recall", "F1", "comments"], *by_label]),
            _table([["file \\ model", *labels], *counts]),
        ]
    )


def _table(rows: list[list[str]]) -> str:
    rows = [list(map(printable, row)) for row in rows]
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join("  ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in rows)
