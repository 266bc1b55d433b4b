"""All the comments that the teacher labels: the collected and written ones, and those made from them."""

import pandas as pd

from ecmag.builders.bundled.copies import recombine, reword
from ecmag.builders.bundled.shards import in_shards
from ecmag.builders.bundled.table import OUR_LANGUAGES, SMALL, TASKS
from ecmag.builders.bundled.thesaurus import Thesaurus

# For `small`, by the kind of the original: how many copies are reworded, and how many recombined.
REWORDED = {"written": 750_000, "real": 450_000, "unlabelled": 250_000}
RECOMBINED = {"written": 120_000, "real": 330_000}
TRANSLATED_SHARE = 0.55
# For each FIRE task, of both sorts.
FIRE_COPIES = 140_000
LONGEST_ORIGINAL = 300  # characters


def make_copies(table: pd.DataFrame, thesaurus: Thesaurus) -> pd.DataFrame:
    """Reworded and recombined comments for every task."""
    table = table[table.text.str.len() <= LONGEST_ORIGINAL]
    small, tasks = table[table.task == SMALL], [task for task in TASKS if task != SMALL]
    ours = small[small.home.isin(OUR_LANGUAGES)]
    fire = pd.concat([_draw(table[table.task == task], {"real": FIRE_COPIES}) for task in tasks], ignore_index=True)
    copies = in_shards(reword, _draw(ours, REWORDED), thesaurus, TRANSLATED_SHARE)
    copies += in_shards(reword, fire, thesaurus, 0)
    copies += in_shards(recombine, pd.concat([_draw(small, RECOMBINED), fire], ignore_index=True))
    return pd.concat(copies, ignore_index=True)


def _draw(table: pd.DataFrame, counts: dict[str, int]) -> pd.DataFrame:
    """So many rows of each kind. A language with few comments is drawn more often than its share."""
    drawn = []
    for kind, count in counts.items():
        rows = table[table.kind == kind]
        weights = None if kind == "unlabelled" else rows.groupby("home").text.transform("size") ** -0.5
        drawn.append(rows.sample(count, replace=True, weights=weights, random_state=0))
    return pd.concat(drawn, ignore_index=True)
