"""Fails unless a scored copy of examples/comments.csv holds real answers."""

import csv
import sys
from pathlib import Path

with Path(sys.argv[1]).open(encoding="utf-8-sig", newline="") as file:
    rows = list(csv.DictReader(file))
assert {"positive", "negative", "neutral"} <= {row["sentiment"] for row in rows}, rows
assert all(row[f"p_{row['sentiment']}"] == row["confidence"] for row in rows if row["sentiment"]), rows
