"""Shares from a random sample that the user has labelled: prediction-powered inference (Angelopoulos et al., 2023)."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ecmag.analysis.comments import Comments
from ecmag.analysis.shares import describe_shares, divide, wilson
from ecmag.errors import ECMAGError
from ecmag.tables import Notice, open_table, read_examples
from ecmag.tables.labels import match_labels
from ecmag.tables.notices import plural
from ecmag.tables.source import PathLike

FEWEST_ROWS = 30
# Standard errors between the sample's mean answer and the file's. Chance gives this once in thousands of samples.
SUSPECT_GAP = 4


class Checked(NamedTuple):
    """Comments with the user's labels, as numbers."""

    name: str
    texts: list[str]
    labels: list[int]
    notices: list[Notice]


def read_checked(path: PathLike, labels: Sequence[str], text_column: str, label_column: str | None) -> Checked:
    """Read a labelled sample."""
    with open_table(path) as table:
        name, fields = table.name, table.fields
    examples = read_examples(
        path, label_column=label_column, text_column=text_column if text_column in fields else None
    )
    return Checked(name, examples[0], match_labels(examples[1], labels), examples.notices)


def checked_shares(comments: Comments, checked: Checked, counts: np.ndarray) -> dict[str, Any]:
    """The `shares`, and how many rows were `checked`. Anything doubtful goes in the sample's notices."""
    wanted = set(map(_plain, checked.texts))
    found: dict[str, np.ndarray] = {}
    sums, squares = np.zeros((2, len(comments.labels)))
    for texts, probabilities in comments.read("texts", "probabilities"):
        found |= {text: probabilities[row].copy() for row, text in enumerate(map(_plain, texts)) if text in wanted}
        sums, squares = sums + probabilities.sum(0), squares + (probabilities**2).sum(0)
    rows = [row for row, text in enumerate(checked.texts) if _plain(text) in found]
    if len(rows) < FEWEST_ROWS:
        raise ECMAGError(
            f"Expected at least {FEWEST_ROWS} labelled comments of {comments.table.name} in {checked.name}, and found "
            f"{len(rows)}. Draw them with ecmag sample --random, and fill in the labels."
        )
    if strays := len(checked.texts) - len(rows):
        message = f"{checked.name}: left out {plural(strays, 'comment')} that {comments.table.name} does not hold."
        checked.notices.append(Notice("left_out", message))

    answers = np.array([found[_plain(checked.texts[row])] for row in rows])
    means = sums / comments.count
    variances = (squares / comments.count - means**2).clip(1e-4)
    if (abs(answers.mean(0) - means) > SUSPECT_GAP * np.sqrt(variances / len(rows))).any():
        message = f"{checked.name} does not look like a random sample, and if it is not, the shares are wrong."
        checked.notices.append(Notice("suspect", message, "Draw one with ecmag sample --random."))
    shares, lows, highs = powered_shares(np.array(checked.labels)[rows], answers, means, comments.count)
    return {"checked": len(rows), "shares": describe_shares(comments.labels, shares, lows, highs, counts)}


def powered_shares(labels: np.ndarray, answers: np.ndarray, means: np.ndarray, total: int) -> np.ndarray:
    """The shares, low ends and high ends, from a sample's labels and probabilities and the `means` of all `total`."""
    truths = np.eye(answers.shape[1])[labels]
    truth_gaps, answer_gaps = truths - truths.mean(0), answers - answers.mean(0)
    # The model is leaned on only as far as it predicts the labels, so a bad model leaves the sample's own shares.
    trust = divide((truth_gaps * answer_gaps).sum(0), (answer_gaps**2).sum(0)).clip(0, 1)
    shares = (truths.mean(0) + trust * (means - answers.mean(0))).clip(0)
    shares /= shares.sum()
    unexplained = ((truth_gaps - trust * answer_gaps) ** 2).sum(0)
    unexplained += trust**2 * (answer_gaps**2).sum(0) * len(labels) / total
    # One more mistake than was seen keeps a rare label, on which the model happened to be right, from looking certain.
    gain = (((truth_gaps**2).sum(0) + 1) / (unexplained + 1)).clip(1)
    return np.array([shares, *wilson(shares, len(labels) * gain)])


def _plain(text: str) -> str:
    # A spreadsheet may change line breaks, and a CSV file may have gained an apostrophe against formulas.
    return " ".join(text.split()).lstrip("'")
