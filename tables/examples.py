"""Labelled comments, for training and evaluation."""

import csv
import os
from pathlib import Path


def read_examples(
    path: str | os.PathLike[str], *, text_column: str | None = None, label_column: str | None = None
) -> tuple[list[str], list[str]]:
    """Read a file's comments and their labels."""
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t" if str(path).endswith(".tsv") else ","))
    label_column = label_column or ("category" if "category" in rows[0] else "label")
    return [row[text_column or "text"] for row in rows], [row[label_column].strip() for row in rows]
