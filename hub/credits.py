"""The credit that a model owes to public data."""

import re
from collections.abc import Iterable
from pathlib import Path

from huggingface_hub import ModelCard

from ecmag.checkpoints.bundled import is_bundled, model_path
from ecmag.checkpoints.files import CARD
from ecmag.preprocessing.preprocessing_config import PreprocessingConfig

FIRE_2021 = re.compile(r"fire[\W_]?2021|dravidian[\W_]?code[\W_]?mix", re.IGNORECASE)
FIRE_2021_CREDIT = (
    'The FIRE 2021 Dravidian-CodeMix splits: YouTube comments labelled by volunteers. Chakravarthi et al., "Dravidian'
    'CodeMix", Language Resources and Evaluation, 2022, doi 10.1007/s10579-022-09583-7. CC BY 4.0.'
)
WORD_STATISTICS_CREDIT = (
    "The tokenizer's word statistics (CC BY-SA 4.0) are counted from wordfreq (Robyn Speer, 2022; CC BY-SA 4.0), "
    "DravidianCodeMix (Chakravarthi et al., 2022; CC BY 4.0), HopeEDI (Chakravarthi, 2020; CC BY 4.0), "
    "kamalaak/youtube_comments on GitHub (MIT) and model-written Telugu comments."
)
TRANSLITERATION_CREDIT = (
    "The tokenizer's transliteration model (CC BY-SA 4.0) is learned from Dakshina (Roark et al., LREC 2020; "
    "CC BY-SA 4.0) and AI4Bharat's Aksharantar (CC BY and CC0)."
)
UNLISTED_CREDIT = "It started from another ECMAG model, and owes credit to the data that the card of that model names."


def all_credits(
    own: Iterable[str], datasets: Iterable[str], base_model: str | None, preprocessing: PreprocessingConfig
) -> list[str]:
    """A model's own credits, and those for its datasets, its base and the files of its tokenizer, each once."""
    credits = [FIRE_2021_CREDIT] if any(map(FIRE_2021.search, datasets)) else []
    credits += [*own, *(_inherited(base_model) if base_model else [])]
    if preprocessing.preset in ("paper", "native"):
        credits.append(WORD_STATISTICS_CREDIT)
    if preprocessing.transliterates or preprocessing.preset == "native":
        credits.append(TRANSLITERATION_CREDIT)
    return list(dict.fromkeys(credits))


def _inherited(base_model: str) -> list[str]:
    """A fine-tuned model still owes credit to the data of the ECMAG model that it started from."""
    path = Path(model_path(base_model) if is_bundled(base_model) else base_model, CARD)
    if not path.is_file():
        return []
    metadata = ModelCard.load(path, ignore_metadata_errors=True).data
    return metadata.get("data_credits", [UNLISTED_CREDIT] if "ecmag" in metadata.get("tags", []) else [])
