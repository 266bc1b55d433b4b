"""Reports get passed on, so they do not say where on the computer their files were."""

import os
from pathlib import Path
from typing import Any

from ecmag.tables import Table
from ecmag.tables.source import PathLike


def hide_folders(report: dict[str, Any], table: Table, checked: PathLike | None) -> None:
    """Take the inputs' folders out of the notices, and out of the groups' names where those are files."""
    files = [file.name for file in getattr(table, "tables", [table])]
    shared = [folder for folder in Path(files[0]).parents if all(folder in Path(file).parents for file in files)]
    folders = (*shared[:1], Path(table.name).parent, Path(checked or "").parent)
    prefixes = sorted((f"{folder}{os.sep}" for folder in folders if folder.name), key=len, reverse=True)
    texts = [(notice, "message") for notice in report["notices"]]
    if hasattr(table, "tables") and report["by"] == table.columns[0]:
        texts += [(group, "name") for group in report["groups"]]
        texts += [(comment, "group") for comment in report["highlights"]]
    for record, key in texts:
        for prefix in prefixes:
            record[key] = record[key].replace(prefix, "")
