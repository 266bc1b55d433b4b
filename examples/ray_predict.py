"""Score Parquet files with Ray Data, on this machine or on a cluster. Rows come out in the order that they went in.

python examples/ray_predict.py comments/ scored.parquet --workers 2
"""

import argparse
import os
import site
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import pyarrow as pa
import pyarrow.parquet as pq

from ecmag import Classifier, ECMAGError
from ecmag.inference.scoring_files import added_columns, cut_notices, score_comments
from ecmag.tables import atomic_output
from ecmag.tables.destinations import check_output

ARROW_TYPES = {str: pa.string(), float: pa.float64()}
# Carries the number of comments that were cut from the workers to the driver, which drops it.
CUT = "__ecmag_cut__"


class Scorer:
    """One worker. The classifier arrives pickled as its name, and loads its weights here, once."""

    def __init__(self, classifier: Classifier, text_column: str) -> None:
        self.classifier, self.text_column = classifier, text_column

    def __call__(self, rows: pa.Table) -> pa.Table:
        columns, cut = score_comments(self.classifier, [text or "" for text in rows[self.text_column].to_pylist()])
        added = added_columns(rows.column_names, self.classifier)
        for (name, kind), cells in zip(added.items(), columns, strict=True):
            rows = rows.append_column(name, pa.array(cells, ARROW_TYPES[kind], from_pandas=True))
        return rows.append_column(CUT, pa.array([cut] + [0] * (len(rows) - 1)))


@contextmanager
def local_cluster(workers: int) -> Iterator[Any]:
    """Ray, started so that it contacts nothing beyond this machine."""
    # Despite its name, the second keeps a cluster to the loopback interface on Linux too. Ray reads it on import.
    os.environ |= {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
    import ray

    with TemporaryDirectory() as home:
        # Without this file in its home folder, Ray asks the cloud providers' metadata services where it runs.
        Path(home, "ray_bootstrap_config.yaml").write_text("max_workers: 0\n")
        # Ray's processes get that home, and must still find the user's packages and models.
        cache = os.environ.get("XDG_CACHE_HOME") or str(Path.home() / ".cache")
        with patch.dict(os.environ, HOME=home, PYTHONUSERBASE=site.getuserbase(), XDG_CACHE_HOME=cache):
            # The workers hold their cores, so reading needs one more. A TPU would make Ray ask those services too.
            ray.init("local", num_cpus=workers + 1, resources={"TPU": 0}, include_dashboard=False)
        try:
            yield ray
        finally:
            ray.shutdown()


@contextmanager
def running_cluster(address: str) -> Iterator[Any]:
    """Ray, joined to a cluster that someone has started."""
    import ray

    with ray.init(address):
        yield ray


def score(ray: Any, classifier: Classifier, args: argparse.Namespace, inputs: list[os.stat_result]) -> int:
    """Read, score and write as a stream, so that the data need not fit in memory. Returns how many were cut."""
    ray.data.DataContext.get_current().execution_options.preserve_order = True
    comments = ray.data.read_parquet(args.input)
    if args.text_column not in (columns := comments.columns()):
        raise ECMAGError(f"Expected a column {args.text_column!r}, got {columns}. Name one with --text-column.")
    scored = comments.map_batches(
        Scorer,
        fn_constructor_args=(classifier, args.text_column),
        compute=ray.data.ActorPoolStrategy(size=args.workers),
        num_cpus=1,
        batch_size=args.batch_size,
        batch_format="pyarrow",
    )
    batches, cut = iter(scored.iter_batches(batch_size=args.batch_size, batch_format="pyarrow")), 0
    if (first := next(batches, None)) is None:
        raise ECMAGError(f"{args.input} has no rows.")
    schema = first.drop_columns(CUT).schema
    with atomic_output(args.output, inputs=inputs) as draft, pq.ParquetWriter(draft, schema) as writer:
        for batch in chain([first], batches):
            cut += sum(batch[CUT].to_pylist())
            writer.write_table(batch.drop_columns(CUT))
    return cut


def main() -> None:
    """Add the columns that `ecmag predict` adds."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("input", help="a Parquet file, or a folder of them")
    parser.add_argument("output", help="a Parquet file")
    parser.add_argument("--model", default="small", help="a bundled model, a Hub id, or a folder that all machines see")
    parser.add_argument("--text-column", default="text")
    parser.add_argument("--workers", type=int, default=2, help="each takes one core")
    parser.add_argument("--batch-size", type=int, default=20_000)
    parser.add_argument("--address", help="a running cluster to join (default: start one on this machine)")
    parser.add_argument("--force", action="store_true", help="replace the output even if ECMAG did not write it")
    args = parser.parse_args()
    try:
        inputs = [path.stat() for path in [Path(args.input), *Path(args.input).rglob("*")] if path.is_file()]
        check_output(args.output, inputs, force=args.force)
        classifier = Classifier(args.model)
        with running_cluster(args.address) if args.address else local_cluster(args.workers) as ray:
            for notice in cut_notices(score(ray, classifier, args, inputs)):
                print(notice, file=sys.stderr)
    except ECMAGError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
