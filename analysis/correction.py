"""What is known of a model's errors, for turning its answers into shares. `benchmarks/shares.py --save` fits it."""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ecmag.checkpoints.bundled import MODELS

CORRECTIONS = Path(__file__).parent / "resources" / "corrections.json"


class Correction(NamedTuple):
    """Its arrays are in the order of the model's labels."""

    # The model's counts of labels, times this, are the true counts.
    matrix: np.ndarray
    # How far out each share may still be, however many comments there are.
    margins: np.ndarray
    # How much a comment that the model labelled tells about a share, beside one whose label is known.
    information: float


def correction_for(folder: Path) -> Correction | None:
    """The correction of the model in a folder. Only bundled models can have one."""
    for name, fit in json.loads(CORRECTIONS.read_text("utf-8")).items():
        if (MODELS / name).resolve() == folder.resolve():
            return Correction(np.array(fit["matrix"]), np.array(fit["margins"]), fit["information"])
    return None
