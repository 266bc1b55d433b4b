"""Taking over a stock tokenizer, so that its encoder gets the ids that it was trained on."""

import re
from collections.abc import Mapping
from copy import deepcopy
from typing import Any

from tokenizers import Regex, models, pre_tokenizers
from transformers import AutoTokenizer, PreTrainedConfig, TokenizersBackend
from transformers.models.auto.tokenization_auto import get_tokenizer_config

HUB_OPTIONS = ("cache_dir", "force_download", "local_files_only", "proxies", "revision", "subfolder", "token")
# transformers gives a larger number than this to a tokenizer that states no limit.
NO_LIMIT = 10**20
# XLM-R numbers its positions from 2.
SPARE_POSITIONS = 2


def bare_tokenizer(name: Any, options: Mapping[str, Any]) -> dict[str, Any] | None:
    """ECMAGTokenizer's arguments for a bare encoder's tokenizer, or None if `name` holds one of ECMAG's."""
    hub = {option: value for option, value in options.items() if option in HUB_OPTIONS}
    if "preprocessing" in get_tokenizer_config(name, **hub):
        return None
    config = PreTrainedConfig.get_config_dict(name, **hub)[0]
    if config.get("model_type") == "ecmag":
        raise ValueError(f"Expected the tokenizer_config.json of an ECMAGTokenizer in {name}. Save one there.")
    original = AutoTokenizer.from_pretrained(name, trust_remote_code=False, **hub)
    # Without its files, transformers makes a tokenizer of special tokens alone, and says nothing.
    if not isinstance(original, TokenizersBackend) or len(original) <= len(original.added_tokens_decoder):
        raise ValueError(f"Expected a tokenizer.json in {name}, or files from which transformers can make one.")
    settings = settings_of(original) | {"name_or_path": str(name)}
    if original.model_max_length > NO_LIMIT and "max_position_embeddings" in config:
        settings["model_max_length"] = config["max_position_embeddings"] - SPARE_POSITIONS
    ours = {option: value for option, value in options.items() if option not in (*hub, "trust_remote_code")}
    return settings | ours


def settings_of(original: TokenizersBackend) -> dict[str, Any]:
    """The arguments that make a tokenizer like this one, except that a typed special token stays text."""
    backend = deepcopy(original.backend_tokenizer)
    backend.no_truncation()
    backend.no_padding()
    if isinstance(backend.model, models.Unigram):
        # Its vocabulary holds "<pad>" as an ordinary piece too, so a typed one must be cut after its first character.
        starts = "|".join(f"{re.escape(token[0])}(?={re.escape(token[1:])})" for token in original.all_special_tokens)
        cut, own = pre_tokenizers.Split(Regex(starts), "merged_with_previous"), backend.pre_tokenizer
        backend.pre_tokenizer = cut if own is None else pre_tokenizers.Sequence([own, cut])
    return {"tokenizer_object": backend, "model_max_length": original.model_max_length, **original.special_tokens_map}
