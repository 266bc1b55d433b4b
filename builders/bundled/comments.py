"""The comments that the bundled models learn from, as one table."""

import random
from functools import cache
from pathlib import Path

import pandas as pd

from ecmag import LANGUAGES
from ecmag.builders.bundled.augmentation import make_copies, rewrite
from ecmag.builders.bundled.phrases import plain_sentences
from ecmag.preprocessing.transliteration import Transliterator, resource_path
from ecmag.tables import read_examples
from ecmag.tables.labels import LABELS, match_labels

# The three FIRE corpora, and YouTube comments on other topics. Each source has its own habits of labelling.
YOUTUBE = "youtube"
SOURCES = (*LANGUAGES, YOUTUBE)
UNLABELLED_SAMPLE, PLAIN_SENTENCES = 400_000, 15_000
COPIES = {"tamil": 220_000, "malayalam": 220_000, "kannada": 110_000, YOUTUBE: 60_000}


def split_path(data: Path, source: str, split: str) -> Path:
    """Where a labelled split lies in the data folder."""
    if source == YOUTUBE:
        return data / "youtube-tamil" / f"model-labelled-{split}.parquet"
    return data / "fire2021" / source / f"{split}.tsv"


def read_split(data: Path, source: str, split: str) -> pd.DataFrame:
    """A split's text and label numbers, and whether a comment is known to be English only."""
    path = split_path(data, source, split)
    texts, labels = read_examples(path)
    table = pd.DataFrame({"text": texts, "label": match_labels(labels, LABELS), "source": source, "split": split})
    english = pd.read_parquet(path).query("english_only").text if source == YOUTUBE else []
    return table.assign(english=table.text.isin(english))


def read_unlabelled(data: Path) -> list[str]:
    """The unlabelled Tamil comments, from which the dev and test texts have been removed."""
    paths = sorted((data / "youtube-tamil").glob("unlabelled-*.parquet"))
    return [text for path in paths for text in pd.read_parquet(path).text]


def gather_comments(data: Path) -> pd.DataFrame:
    """The train and dev splits, the "transfer" split that only the teacher labels, and the "plain" sentences."""
    rng = random.Random(0)
    tables = [read_split(data, source, split) for split in ("train", "dev") for source in SOURCES]
    for source, train in zip(SOURCES, tables[: len(SOURCES)], strict=True):
        texts = make_copies(list(train.text), COPIES[source], _transliterator(source), rng)
        if source == YOUTUBE:
            texts += rng.sample(read_unlabelled(data), UNLABELLED_SAMPLE)
        tables.append(pd.DataFrame({"text": texts, "label": -1, "source": source, "split": "transfer"}))
    tables += [plain_table(source, rng) for source in SOURCES]
    return pd.concat(tables, ignore_index=True).fillna({"english": False}).astype({"english": bool})


def plain_table(source: str, rng: random.Random) -> pd.DataFrame:
    """Plain sentences in a language's two scripts, or for YouTube, in English."""
    language = "english" if source == YOUTUBE else source
    table = pd.DataFrame(plain_sentences(language, PLAIN_SENTENCES, rng), columns=["text", "label"])
    if source != YOUTUBE:
        table["text"] = [rewrite(text, _transliterator(source), rng, native_share=0.4) for text in table.text]
    return table.assign(label=table.label.map(LABELS.index), source=source, split="plain")


@cache
def _transliterator(source: str) -> Transliterator:
    return Transliterator(resource_path("tamil" if source == YOUTUBE else source))
