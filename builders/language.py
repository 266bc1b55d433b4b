"""Train the table that chooses the language of romanised comments, and score the choice on the dev splits."""

import argparse
import random
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

from ecmag import LANGUAGES
from ecmag.builders.transliteration.corpus import read_rows
from ecmag.errors import ECMAGError, require_extra
from ecmag.inference.language import (
    BUCKETS,
    TABLE_PATH,
    WEIGHT_STEP,
    choose_language,
    clean,
    hash_features,
    script_language,
)
from ecmag.tables import atomic_output, read_examples
from ecmag.tables.labels import canonical_labels

OTHER = len(LANGUAGES)
ENGLISH_WORD_COUNT = 20_000
# Too new for the English list, and signs of a topic rather than of a language.
PLATFORM_WORDS = {"bgm", "dislikes", "insta", "tik", "tiktok", "tiktoker", "tiktokers", "tok", "youtuber", "youtubers"}
PROSE_WORD_COUNT, PHRASE_LENGTH = 16_000, 4
INVERSE_PENALTY = 10
TRIALS = 1000

LICENCE = (
    "CC BY-SA 4.0. Learned from DravidianCodeMix (Chakravarthi et al., 2022; CC BY 4.0), kamalaak/youtube_comments "
    "(MIT), Dakshina (Roark et al., 2020; CC BY-SA 4.0) and wordfreq's English words (Robyn Speer; CC BY-SA 4.0)."
)


def read_training_texts(data: Path) -> Iterator[tuple[str, int]]:
    """Texts, each with its language's number or OTHER."""
    for number, language in enumerate(LANGUAGES):
        texts, labels = read_examples(data / "fire2021" / language / "train.tsv")
        for text, label in zip(texts, canonical_labels(labels), strict=True):
            yield text, OTHER if label == "other_language" else number
        # Only Tamil has comments on other topics, so without prose every unfamiliar topic would look Tamil.
        words = [row[1] for row in read_rows(data, language, "dakshina-running-text.tsv.gz")]
        for start in range(0, PROSE_WORD_COUNT, PHRASE_LENGTH):
            yield " ".join(words[start : start + PHRASE_LENGTH]), number
    for row in pq.read_table(data / "youtube-tamil" / "model-labelled-train.parquet").to_pylist():
        foreign = row["english_only"] or row["label"] == "other_language"
        yield row["text"], OTHER if foreign else LANGUAGES.index("tamil")


def train_table(data: Path) -> None:
    """Fit a logistic regression, and write its weights over the bundled table."""
    frequent = require_extra("wordfreq", "rebuild").top_n_list("en", ENGLISH_WORD_COUNT)
    english = {word for word in frequent if word.isascii() and word.isalpha()} | PLATFORM_WORDS
    cleaned = ((clean(text), label) for text, label in read_training_texts(data))
    examples = [
        (rows, label) for text, label in cleaned if not script_language(text) and (rows := hash_features(text, english))
    ]
    classifier = require_extra("sklearn.linear_model", "rebuild").LogisticRegression(
        C=INVERSE_PENALTY, class_weight="balanced", fit_intercept=False, max_iter=300
    )
    lengths = np.array([len(rows) for rows, _ in examples])
    features = require_extra("scipy.sparse", "rebuild").csr_matrix(
        (np.repeat(lengths**-0.5, lengths), np.concatenate([rows for rows, _ in examples]), np.r_[0, lengths.cumsum()]),
        shape=(len(examples), BUCKETS),
    )
    classifier.fit(features, [label for _, label in examples])
    weights = np.round(classifier.coef_ / WEIGHT_STEP).clip(-127, 127).astype(np.int8, order="C")
    with atomic_output(TABLE_PATH) as temporary, temporary.open("wb") as file:
        np.savez_compressed(file, weights=weights, english=" ".join(sorted(english)).encode(), licence=LICENCE)


def print_scores(data: Path) -> None:
    """Print what is chosen for random samples of each dev split, and for even mixes of them."""
    splits = {language: read_examples(data / "fire2021" / language / "dev.tsv")[0] for language in LANGUAGES}
    rows = pq.read_table(data / "youtube-tamil" / "model-labelled-dev.parquet").to_pylist()
    splits["tamil, other topics"] = [row["text"] for row in rows]
    splits["english"] = [row["text"] for row in rows if row["english_only"]]
    mixes = [LANGUAGES, *((LANGUAGES[at - 1], LANGUAGES[at]) for at in range(len(LANGUAGES)))]
    cases = [((name,), size) for name in splits for size in (1, 5, 10, 40)] + [(names, 42) for names in mixes]
    draw = random.Random(0).sample
    for names, size in cases:
        samples = ([text for name in names for text in draw(splits[name], size // len(names))] for _ in range(TRIALS))
        print(f"{' + '.join(names)}, {size} at a time:", dict(Counter(map(_outcome, samples)).most_common()))


def _outcome(texts: list[str]) -> str:
    try:
        return choose_language(texts)
    except ECMAGError:
        return "mixed"


def main() -> None:
    """Run the command line."""
    parser = argparse.ArgumentParser(prog="python -m ecmag.builders.language", description=__doc__)
    parser.add_argument(
        "--data", type=Path, required=True, help="the folder with fire2021/, youtube-tamil/ and transliteration/"
    )
    parser.add_argument("--score-only", action="store_true", help="score the bundled table, without training")
    args = parser.parse_args()
    try:
        if not args.score_only:
            train_table(args.data)
        print_scores(args.data)
    except (OSError, ECMAGError) as error:
        parser.exit(1, f"{error}\n")


if __name__ == "__main__":
    main()
