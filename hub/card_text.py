"""The prose of a model card."""

import json
import re
from collections.abc import Sequence

from ecmag.auto import ECMAGConfig
from ecmag.checkpoints.bundled import is_bundled
from ecmag.preprocessing.preprocessing_config import PreprocessingConfig

PAPER = (
    'Prasannakumaran, Sideshwar and Thenmozhi, "ECMAG - Ensemble of CNN and Multi-Head Attention with Bi-GRU for '
    'Sentiment Analysis in Code-Mixed Data", FIRE 2021 working notes'
)
FIRE_2021_CREDIT = (
    'The FIRE 2021 Dravidian-CodeMix splits: YouTube comments labelled by volunteers. Chakravarthi et al., "Dravidian'
    'CodeMix", Language Resources and Evaluation, 2022, doi 10.1007/s10579-022-09583-7. CC BY 4.0.'
)
WORD_STATISTICS_CREDIT = (
    "The tokenizer's word statistics (CC BY-SA 4.0) are counted from wordfreq (Robyn Speer, 2022; CC BY-SA 4.0), "
    "DravidianCodeMix (Chakravarthi et al., 2022; CC BY 4.0) and kamalaak/youtube_comments on GitHub (MIT)."
)
TRANSLITERATION_CREDIT = (
    "The tokenizer's transliteration model (CC BY-SA 4.0) is learned from Dakshina (Roark et al., LREC 2020; "
    "CC BY-SA 4.0) and AI4Bharat's Aksharantar (CC BY and CC0)."
)
INTENDED_USE = (
    "Sorting and counting short comments in bulk, to see how an audience responds. It is not meant for moderation, "
    "or for decisions about a person."
)
LIMITS = (
    "Any one answer may be wrong, above all for sarcasm, for a rare label, or where the meaning lies in context.",
    "It learns the topics, spellings and biases of its training data. Score a labelled sample of your own comments "
    "before relying on it.",
)
BRANCH_NAMES = {"cnnt": "a CNN", "mhgru": "multi-head attention with a Bi-GRU", "ngram": "a linear n-gram model"}


def describe_model(config: ECMAGConfig, base_model: str | None) -> str:
    """What the model is made of, and the labels that it gives."""
    if config.encoder_type == "ngram":
        encoder = "Word vectors made from character n-grams are"
    else:
        encoder = f"A transformer of {config.encoder_config.num_hidden_layers} layers is"
    branches = " and by ".join(BRANCH_NAMES[name] for name in config.branches)
    origin = f" It is built on {base_model}." if base_model else ""
    labels = ", ".join(map(literal, config.labels))
    return f"{encoder} read by {branches}.{origin} The design follows {PAPER}.\n\nLabels: {labels}."


def preprocessing_credits(preprocessing: PreprocessingConfig) -> list[str]:
    """Credit for the data files that a tokenizer carries."""
    if preprocessing.preset != "paper":
        return []
    return [WORD_STATISTICS_CREDIT, *([TRANSLITERATION_CREDIT] if preprocessing.transliteration else [])]


def usage(model_id: str, comment: str, packages: Sequence[str]) -> str:
    """Code that scores a comment with a Hub id, a bundled language, or "." for the card's own folder."""
    name, text = json.dumps(model_id), json.dumps(comment, ensure_ascii=False)
    if is_bundled(model_id):
        setup, imports, arguments = "It comes with the `ecmag` package.", "import ecmag\n", f"ecmag.model_path({name})"
    else:
        where = " Run this in the model's folder." if model_id == "." else ""
        setup = f"The model carries its own code, and needs `pip install {' '.join(packages)}`.{where}"
        imports, arguments = "", f"{name}, trust_remote_code=True"
    return f"""{setup} Give it raw text: the tokenizer does the preprocessing.

```python
{imports}from transformers import pipeline

classify = pipeline("text-classification", model={arguments})
print(classify({text}))
```

For many comments, the `ecmag` package is faster: `ecmag predict comments.csv --model {model_id} -o scored.csv`."""


def bullets(items: Sequence[str]) -> str:
    """A Markdown list, with each item once."""
    return "\n".join(f"- {item}" for item in dict.fromkeys(items))


def literal(text: str) -> str:
    """A user's label or name as Markdown that shows just that text."""
    return re.sub(r"[\\`*\[\]<>|&#$~]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(text.split()))
