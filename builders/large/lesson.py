"""The files that `large`'s transformer trains on, and is watched with."""

from pathlib import Path

import pandas as pd

from ecmag.builders.bundled.composition import Composer
from ecmag.builders.bundled.table import OUR_LANGUAGES, comments
from ecmag.builders.bundled.variation import Spellings, Typist
from ecmag.builders.bundled.written import check_sentences, written_comments
from ecmag.builders.data import FIRE_LANGUAGES, DataFolder, guide_labels

# A pretrained encoder learns negation and contrast from far fewer sentences than n-grams need.
COMPOSED_A_LANGUAGE = 9000
# The share of a language's real comments that stand a second time, typed another way. Tamil has enough.
RETYPED_SHARES = {"malayalam": 0.25, "kannada": 1.0}


def write_lesson(data: DataFolder, spellings: Spellings, folder: Path) -> None:
    """Write NAME-SPLIT.parquet, of text and label, for `large` and for each FIRE language."""
    tables = {"large-train": training_rows(data, spellings), "large-dev": data.labelled("dev")}
    tables = {name: table.assign(label=guide_labels(table)) for name, table in tables.items()}
    for language in FIRE_LANGUAGES:
        tables |= {f"{language}-{split}": data.fire(language, split) for split in ("train", "dev", "test")}
    for name, table in tables.items():
        table[["text", "label"]].to_parquet(folder / f"{name}.parquet", index=False, compression="zstd")


def training_rows(data: DataFolder, spellings: Spellings) -> pd.DataFrame:
    """Every labelled and written comment as it stands, many of them retyped, and composed sentences."""
    labelled, held_out = data.labelled("train"), data.held_out() | check_sentences()
    is_real, homes = labelled.source.map(data.is_real), labelled.source.str.split("-").str[1]
    rows = comments(labelled.text, "labelled", homes, label=labelled.label, language=labelled.language)
    real, written = rows[is_real], pd.concat([rows[~is_real], written_comments()])
    written = written[~written.text.isin(held_out)]

    composed = [Composer(name, written).compose(COMPOSED_A_LANGUAGE).assign(language=name) for name in OUR_LANGUAGES]
    drawn = [real[real.language == name].sample(frac=share, random_state=0) for name, share in RETYPED_SHARES.items()]
    copies, typist = pd.concat([*drawn, written, *composed], ignore_index=True), Typist(spellings, seed=0)
    copies["text"] = [
        typist.retype(row.text, row.language, mixes_scripts=row.kind == "composed") for row in copies.itertuples()
    ]
    table = pd.concat([real, written, copies]).drop_duplicates("text")
    table = table[~table.text.isin(held_out) & (table.text.str.strip() != "")]
    # Each process that tokenizes then has an even share of one language's words to transliterate.
    return table.sample(frac=1, random_state=0).sort_values("language", kind="stable")
