"""The data folder: the one place that knows its layout. docs/rebuilding.md describes the files."""

import gzip
from os import PathLike
from pathlib import Path

import pandas as pd

FIRE_LANGUAGES = ("tamil", "malayalam", "kannada")
# FIRE spells its labels a little differently in each language.
FIRE_LABELS = {"positive": "positive", "negative": "negative", "mixed": "mixed", "unknown": "neutral"}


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
        labels = (
            table.category.str.strip().str.lower().str.split("[_ ]").str[0].map(FIRE_LABELS).fillna("other_language")
        )
        return pd.DataFrame({"text": table.text, "label": labels})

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

    def word_list(self, language: str, name: str) -> list[list[str]]:
        """The rows of one of a language's lists of native and romanised words."""
        with gzip.open(self.path / "transliteration" / language / name, "rt", encoding="utf-8") as lines:
            return [line.rstrip("\n").split("," if ".csv" in name else "\t") for line in lines]

    def word_pairs(self, language: str) -> list[list[str]]:
        """The (roman, native) pairs of the training lists."""
        names = ("dakshina-train.tsv.gz", "dakshina-running-text.tsv.gz")
        pairs = [row[1::-1] for name in names for row in self.word_list(language, name)]
        return pairs if language == "telugu" else pairs + self.word_list(language, "aksharantar-train.csv.gz")
