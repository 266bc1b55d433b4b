"""`ecmag report` with groups, dates and likes, beside `ecmag predict` on the same file. Start-up is included."""

import argparse
import os
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from files import ECMAG, PEAK, comments, last_figure

VIDEOS, SPAN_SECONDS = 5000, 365 * 86_400


def write_export(data: Path, count: int, path: Path) -> None:
    """Real comments, with videos, dates and likes drawn at random."""
    generator = np.random.default_rng(0)
    dates = pd.to_datetime(1_735_689_600 + generator.integers(SPAN_SECONDS, size=count), unit="s")
    likes = generator.pareto(1.2, count).astype(int)
    comments(data, count).assign(video=generator.integers(VIDEOS, size=count), date=dates, likes=likes).to_csv(
        path, index=False
    )


def main() -> None:
    """Print a Markdown table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=os.environ.get("ECMAG_DATA", "."), help="holds youtube-tamil/")
    parser.add_argument("--rows", type=int, nargs="+", default=[1000, 100_000, 1_000_000])
    args = parser.parse_args()
    print("| Rows | Command | Seconds | Times `predict`'s | Peak MB | Page, MB |\n|---|---|---|---|---|---|")
    quiet = PEAK.replace("check=True", "check=True, stdout=s.DEVNULL")
    for count in args.rows:
        with TemporaryDirectory() as folder:
            file, page = Path(folder, "in.csv"), Path(folder, "report.html")
            write_export(args.data, count, file)
            peak, base = last_figure(quiet, ECMAG, "predict", file, "-o", Path(folder, "out.csv"))
            print(f"| {count:,} | `predict` | {base:.1f} | 1 | {peak / 1024:.0f} | |", flush=True)
            for flags in ("--by video --date date", "--about Vijay --about battery"):
                peak, seconds = last_figure(quiet, ECMAG, "report", file, "-o", page, *flags.split())
                cells = f"{seconds:.1f} | {seconds / base:.2f} | {peak / 1024:.0f} | {page.stat().st_size / 1e6:.1f}"
                print(f"| {count:,} | `report {flags}` | {cells} |", flush=True)


if __name__ == "__main__":
    main()
