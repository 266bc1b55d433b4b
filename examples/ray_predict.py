"""Score Parquet files with Ray Data, on this machine or on a cluster. Rows come out in the order that they went in.

python examples/ray_predict.py comments/ scored.parquet --model tamil --workers 2
"""

import argparse
import os
from itertools import chain

import pyarrow as pa
import pyarrow.parquet as pq

from ecmag import Classifier
from ecmag.tables import atomic_output

ADDED = pa.schema({"sentiment": pa.string(), "confidence": pa.float32()})


class Scorer:
    """One worker. The classifier arrives pickled as its name, and loads its weights here, once."""

    def __init__(self, classifier: Classifier, text_column: str) -> None:
        self.classifier, self.text_column = classifier, text_column

    def __call__(self, rows: pa.Table) -> pa.Table:
        texts = [text or "" for text in rows[self.text_column].to_pylist()]
        predictions = zip(texts, self.classifier.predict(texts), strict=True)
        # A row with no text stays, with no answer.
        answers = [
            {"sentiment": p.label, "confidence": p.confidence} if text.strip() else {} for text, p in predictions
        ]
        added = pa.Table.from_pylist(answers, ADDED)
        return pa.table([*rows.columns, *added.columns], names=[*rows.column_names, *ADDED.names])


def main() -> None:
    """Read, score and write as a stream, so that the data need not fit in memory."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("input", help="a Parquet file, or a folder of them")
    parser.add_argument("output", help="the Parquet file to write")
    parser.add_argument("--model", default="tamil", help="a language, a Hub id, or a folder that every machine sees")
    parser.add_argument("--text-column", default="text")
    parser.add_argument("--workers", type=int, default=2, help="each takes one core")
    parser.add_argument("--batch-size", type=int, default=20_000)
    parser.add_argument("--address", help="a running cluster to join (default: start one on this machine)")
    args = parser.parse_args()
    classifier = Classifier(args.model)

    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    if not args.address:
        # Despite its name, this keeps a cluster to the loopback interface on Linux too. Ray reads it on import.
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    import ray

    if args.address:
        ray.init(args.address)
    else:
        # The workers hold their cores throughout, so reading needs one more.
        ray.init("local", num_cpus=args.workers + 1, include_dashboard=False)
    ray.data.DataContext.get_current().execution_options.preserve_order = True

    comments = ray.data.read_parquet(args.input)
    columns = comments.columns()
    if args.text_column not in columns or set(columns) & set(ADDED.names):
        parser.error(
            f"Expected a column {args.text_column!r} and none named {' or '.join(ADDED.names)}, got {columns}."
        )
    scored = comments.map_batches(
        Scorer,
        fn_constructor_args=(classifier, args.text_column),
        compute=ray.data.ActorPoolStrategy(size=args.workers),
        num_cpus=1,
        batch_size=args.batch_size,
        batch_format="pyarrow",
    )
    batches = iter(scored.iter_batches(batch_size=args.batch_size, batch_format="pyarrow"))
    first = next(batches, None) or parser.error(f"{args.input} has no rows.")
    with atomic_output(args.output) as draft, pq.ParquetWriter(draft, first.schema) as writer:
        for batch in chain([first], batches):
            writer.write_table(batch)


if __name__ == "__main__":
    main()
