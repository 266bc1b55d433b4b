"""A progress bar for scoring a file, with a model of any speed."""

import sys
import time
from collections.abc import Iterable, Iterator

from ecmag.tables import Chunk

_FIRST_STEP = 64
_STEP_SECONDS = 0.5


def show_progress(chunks: Iterable[Chunk], rows: int | None) -> Iterator[Chunk]:
    """On a terminal, hand the rows on in steps that grow for as long as they are quick, and count them."""
    if not sys.stderr.isatty() or (rows is not None and rows <= _FIRST_STEP):  # which spares the import
        yield from chunks
        return
    from tqdm import tqdm

    step = _FIRST_STEP
    with tqdm(desc="Scoring", total=rows, unit=" rows", unit_scale=True, delay=2, leave=False) as bar:
        for chunk in chunks:
            while chunk.numbers:
                part, chunk, start = chunk.part(slice(step)), chunk.part(slice(step, None)), time.monotonic()
                yield part
                bar.update(len(part.numbers))
                if len(part.numbers) == step and time.monotonic() - start < _STEP_SECONDS:
                    step *= 4
