"""`ecmag serve` under a bounded load, with each answer checked. It sends only to its own server, on 127.0.0.1."""

import argparse
import asyncio
import os
import re
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import aiohttp
import numpy as np
from files import ECMAG, comments

from ecmag import Classifier, Prediction

# Clients at once, comments in a request, and requests.
LOADS = ((1, 1, 2000), (32, 1, 20_000), (4, 100, 500), (1, 10_000, 5))
# A load stops here, however many requests are left.
MOST_SECONDS = 30
# A score differs in its last digits with the batch that it was in.
TOLERANCE = 1e-4


@contextmanager
def server(model: str) -> Iterator[str]:
    """A new server, which knows no words yet."""
    command = [ECMAG, "serve", "--host", "127.0.0.1", "--port", "0", "--model", model]
    environment = {name: value for name, value in os.environ.items() if name != "ECMAG_API_TOKEN"}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+", process.stdout.readline())[0]
        finally:
            process.terminate()


async def send(url: str, requests: list[list[str]], clients: int) -> list[tuple[int, float, Any]]:
    """The number, seconds and answer of each request that was sent. A lost one's answer is None."""
    waiting, results, deadline = enumerate(requests), [], time.perf_counter() + MOST_SECONDS

    async def client() -> None:
        async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(MOST_SECONDS), raise_for_status=True) as session:
            for number, texts in waiting:
                if (start := time.perf_counter()) > deadline:
                    return
                try:
                    async with session.post(url, json={"inputs": texts if len(texts) > 1 else texts[0]}) as response:
                        answer = await response.json()
                except (aiohttp.ClientError, TimeoutError):
                    answer = None
                results.append((number, time.perf_counter() - start, answer))

    await asyncio.gather(*(client() for _ in range(clients)))
    return results


def is_right(answer: list[list[dict[str, Any]]], expected: list[Prediction]) -> bool:
    """Whether each comment has every label, with the score that `Classifier` gives it."""
    return len(answer) == len(expected) and all(
        len(ranking) == len(prediction.probabilities)
        and all(abs(item["score"] - prediction.probabilities[item["label"]]) < TOLERANCE for item in ranking)
        for ranking, prediction in zip(answer, expected, strict=True)
    )


def measure(model: str, texts: list[str], clients: int, size: int) -> None:
    """Print one load's row."""
    requests = [texts[start : start + size] for start in range(0, len(texts), size)]
    with server(model) as url:
        start = time.perf_counter()
        results = asyncio.run(send(url, requests, clients))
        seconds = time.perf_counter() - start
    expected = Classifier(model).predict(texts[: len(results) * size])
    answers = {number: answer for number, _, answer in results if answer is not None}
    wrong = sum(not is_right(answer, expected[at * size : (at + 1) * size]) for at, answer in answers.items())
    median, slowest = np.percentile([1000 * waited for _, waited, _ in results], [50, 99])
    print(
        f"| {clients} | {size:,} | {len(results):,} | {len(answers) * size / seconds:,.0f} |",
        f"{median:.1f} | {slowest:.1f} | {wrong} | {len(results) - len(answers)} |",
        flush=True,
    )


def main() -> None:
    """Print a Markdown table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=os.environ.get("ECMAG_DATA", "."), help="holds youtube-tamil/")
    parser.add_argument("--model", default="small")
    args = parser.parse_args()
    texts = comments(args.data, max(size * count for _, size, count in LOADS))["text"].tolist()
    print("| Clients | Comments a request | Requests | Comments a second | Median, ms | 99%, ms | Wrong | Lost |")
    print("|---|---|---|---|---|---|---|---|")
    for clients, size, count in LOADS:
        measure(args.model, texts[: size * count], clients, size)


if __name__ == "__main__":
    main()
