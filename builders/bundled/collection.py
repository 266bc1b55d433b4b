"""Everything that the models learn from, other than the sentences written for them, as one table."""

import random

import pandas as pd

from ecmag.builders.bundled.table import comments
from ecmag.builders.data import FIRE_LANGUAGES, DataFolder
from ecmag.errors import require_extra
from ecmag.preprocessing.scripts import LANGUAGES
from ecmag.preprocessing.transliteration_script import Script

# More Tamil would only crowd out the other languages.
MOST_UNLABELLED = 900_000
# wordfreq's codes. Runs of a language's common words are enough to teach that it is not one of ours.
OTHERS = "ar bn de el es fa fil fr he id it ja ko ms nl pl pt ru tr ur vi zh"
FOREIGN = {"hindi": ["hi"] * 4, "other": OTHERS.split()}
FOREIGN_COMMENTS, FOREIGN_WORDS = 1500, 5000


def collect(data: DataFolder) -> pd.DataFrame:
    """The labelled splits, the unlabelled comments, single words, and runs of foreign words."""
    rng = random.Random(0)
    labelled = pd.concat([_guide_split(data, "train"), _guide_split(data, "dev")])
    fire = [_fire_split(data, language, split) for language in FIRE_LANGUAGES for split in ("train", "dev")]

    unlabelled = [comments(data.english(), "unlabelled", "english")]
    for language in LANGUAGES:
        texts = data.unlabelled(language)
        unlabelled.append(comments(rng.sample(texts, min(len(texts), MOST_UNLABELLED)), "unlabelled", language))
        if language in FIRE_LANGUAGES:
            unlabelled.append(comments(data.fire(language, "train").text, "unlabelled", language))
        words = Script(language).find_words(" ".join(native for _, native in data.word_pairs(language)))
        unlabelled.append(comments(words, "word", language))
    extra = pd.concat([*unlabelled, *_foreign(rng)]).drop_duplicates("text")
    return pd.concat([labelled, *fire, extra[~extra.text.isin({*labelled.text, *data.held_out()})]], ignore_index=True)


def _guide_split(data: DataFolder, split: str) -> pd.DataFrame:
    table = data.labelled(split)
    homes = table.source.str.split("-").str[1]
    rows = comments(table.text, "", homes, label=table.label, language=table.language)
    kinds = table.source.map(lambda source: "real" if data.is_real(source) else "written")
    return rows.assign(kind=list(kinds) if split == "train" else "dev", source=list(table.source))


def _fire_split(data: DataFolder, language: str, split: str) -> pd.DataFrame:
    table = data.fire(language, split)
    kind = "real" if split == "train" else "dev"
    return comments(table.text, kind, language, label=table.label, task=f"fire-{language}")


def _foreign(rng: random.Random) -> list[pd.DataFrame]:
    wordfreq, tables = require_extra("wordfreq", "rebuild"), []
    for language, codes in FOREIGN.items():
        for code in codes:
            shares = wordfreq.get_frequency_dict(code, "small")
            words = sorted(shares, key=shares.get, reverse=True)[:FOREIGN_WORDS]
            stream = iter(rng.choices(words, [shares[word] for word in words], k=12 * FOREIGN_COMMENTS))
            texts = [" ".join(next(stream) for _ in range(rng.randint(4, 12))) for _ in range(FOREIGN_COMMENTS)]
            tables.append(comments(texts, "foreign", language, language=language))
    return tables
