"""The tokenizer: raw comments in, token ids out."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tokenizers import Regex, pre_tokenizers
from transformers import BatchEncoding, XLMRobertaTokenizer

from .phonetic import spell_phonetically
from .preprocessing_config import PreprocessingConfig

LONE_SURROGATE = re.compile("[\ud800-\udfff]")


class ECMAGTokenizer(XLMRobertaTokenizer):
    """XLM-R's tokenizer with ECMAG's preprocessing in front of it."""

    def __init__(
        self,
        vocab: str | list[tuple[str, float]] | None = None,
        *,
        preprocessing: PreprocessingConfig | Mapping[str, Any] | None = None,
        **kwargs: Any,
    ) -> None:
        if not isinstance(preprocessing, PreprocessingConfig):
            preprocessing = PreprocessingConfig.from_dict(preprocessing or {})
        self.preprocessing = preprocessing
        super().__init__(vocab=vocab, **{**kwargs, "split_special_tokens": True})
        self._keep_special_tokens_as_text()

    def preprocess(self, text: str) -> str:
        """The text that is cut into tokens."""
        text = LONE_SURROGATE.sub("\ufffd", text)
        if self.preprocessing.preset == "phonetic":
            return spell_phonetically(text)
        return text

    def _keep_special_tokens_as_text(self) -> None:
        # The vocabulary holds "<pad>" as an ordinary piece too, so a typed one must be cut after its first character.
        starts = "|".join(f"{re.escape(token[0])}(?={re.escape(token[1:])})" for token in self.all_special_tokens)
        cut = pre_tokenizers.Split(Regex(starts), "merged_with_previous")
        self._tokenizer.pre_tokenizer = pre_tokenizers.Sequence([*self._tokenizer.pre_tokenizer, cut])

    def _preprocess_nested(self, texts: Any) -> Any:
        if isinstance(texts, list | tuple):
            return type(texts)(map(self._preprocess_nested, texts))
        return self.preprocess(texts) if isinstance(texts, str) else texts

    def _encode_plus(self, text: Any, text_pair: Any = None, *args: Any, **kwargs: Any) -> BatchEncoding:
        return super()._encode_plus(self._preprocess_nested(text), self._preprocess_nested(text_pair), *args, **kwargs)

    def _get_padding_truncation_strategies(
        self, padding: Any = False, truncation: Any = None, *args: Any, **kwargs: Any
    ) -> Any:
        truncation = True if truncation is None else truncation
        return super()._get_padding_truncation_strategies(padding, truncation, *args, **kwargs)

    def _save_pretrained(self, save_directory: Any, file_names: tuple[str, ...], *args: Any, **kwargs: Any) -> Any:
        config_file = Path(file_names[0])
        config = json.loads(config_file.read_bytes()) | {"preprocessing": self.preprocessing.to_dict()}
        for how_it_was_loaded in ("is_local", "local_files_only"):
            config.pop(how_it_was_loaded, None)
        config_file.write_text(json.dumps(config, indent=2, sort_keys=True) + "\n")
        # The backend remembers the last call's options, and would save them.
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        return super()._save_pretrained(save_directory, file_names, *args, **kwargs)


ECMAGTokenizer.register_for_auto_class()
