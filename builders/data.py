"""The data folder: the one place that knows its layout. docs/rebuilding.md describes the files."""

import gzip
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from ecmag.configuration_ecmag import OTHER_LANGUAGES
from ecmag.tables.labels import canonical_labels

FIRE_LANGUAGES = ("tamil", "malayalam", "kannada")


class DataFolder:
    """Reads the corpora that the shipped models and resources are built from."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = Path(path)

    def labelled(self, split: str) -> pd.DataFrame:
        """The model-labelled comments: text, label, language and source."""
        return pd.read_parquet(self.path / "labelled" / f"{split}.parquet")

    def fire(self, language: str, split: str) -> pd.DataFrame:
        """A FIRE 2021 split, as its volunteers labelled it: text and label."""
        table = pd.read_csv(self.path / "fire2021" / language / f"{split}.tsv", sep="\t", keep_default_na=False)
        return pd.DataFrame({"text": table.text, "label": canonical_labels(list(table.category))})

    def labelled_texts(self, language: str) -> list[str]:
        """A language's FIRE training comments or, where FIRE has none, its model-written ones."""
        if language in FIRE_LANGUAGES:
            return list(self.fire(language, "train").text)
        train = self.labelled("train")
        return list(train.text[train.language == language])

    def unlabelled(self, language: str) -> list[str]:
        """A language's unlabelled comments, if it has any. They hold no dev or test text."""
        paths = sorted(self.path.glob(f"youtube-{language}/unlabelled*.parquet"))
        return [text for path in paths for text in pd.read_parquet(path, columns=["text"]).text]

    def english(self) -> list[str]:
        """GoEmotions' Reddit comments, without their labels, which follow another scheme."""
        return list(pd.read_parquet(self.path / "labelled" / "goemotions.parquet").text)

    def held_out(self) -> set[str]:
        """The texts of every dev and test split."""
        splits = [self.fire(language, split) for language in FIRE_LANGUAGES for split in ("dev", "test")]
        return {text for table in [self.labelled("dev"), *splits] for text in table.text}

    @staticmethod
    def is_real(source: str) -> bool:
        """Whether people wrote the texts of a source of the model-labelled comments."""
        return source.startswith(("fire-", "hope-", "youtube-"))

    @staticmethod
    def is_written(source: str) -> bool:
        """Whether a source holds model-written reviews in one of our five languages."""
        return source.startswith("written-") and source != "written-hindi"

    def word_list(self, language: str, name: str) -> list[list[str]]:
        """The rows of one of a language's lists of native and romanised words."""
        with gzip.open(self.path / "transliteration" / language / name, "rt", encoding="utf-8") as lines:
            return [line.rstrip("\n").split("," if ".csv" in name else "\t") for line in lines]

    def word_pairs(self, language: str) -> list[list[str]]:
        """The (roman, native) pairs of the training lists."""
        names = ("dakshina-train.tsv.gz", "dakshina-running-text.tsv.gz")
        pairs = [row[1::-1] for name in names for row in self.word_list(language, name)]
        return pairs if language == "telugu" else pairs + self.word_list(language, "aksharantar-train.csv.gz")


def guide_labels(table: pd.DataFrame) -> list[str]:
    """The right answers for model-labelled rows: their sentiment, unless they are in none of the five languages."""
    return list(table.label.mask(table.language.isin(OTHER_LANGUAGES), "other_language"))


def source_rows(table: pd.DataFrame) -> dict[str, list[np.ndarray]]:
    """The rows of each real source of model-labelled comments, and of each written one."""
    sources, kinds = table.groupby("source").indices, {"real": DataFolder.is_real, "written": DataFolder.is_written}
    return {kind: [rows for name, rows in sources.items() if belongs(name)] for kind, belongs in kinds.items()}
