"""The tokenizer: raw comments in, token ids out."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tokenizers import Regex, pre_tokenizers
from transformers import BatchEncoding, XLMRobertaTokenizer

from .preprocessing_config import PreprocessingConfig
from .preprocessing_files import FILE_NAMES, answers_name, checksum, read_files
from .preprocessor import Preprocessor, saved_version


class ECMAGTokenizer(XLMRobertaTokenizer):
    """XLM-R's tokenizer with ECMAG's preprocessing in front of it."""

    vocab_files_names = XLMRobertaTokenizer.vocab_files_names | {name: name for name in FILE_NAMES}

    def __init__(
        self,
        vocab: str | list[tuple[str, float]] | None = None,
        *,
        preprocessing: PreprocessingConfig | Mapping[str, Any] | None = None,
        preprocessing_checksums: Mapping[str, str] | None = None,
        preprocessing_version: int | None = None,
        **kwargs: Any,
    ) -> None:
        if isinstance(vocab, dict) or (vocab is None and kwargs.get("name_or_path")):
            raise ValueError(
                f"Expected a tokenizer.json with a Unigram vocabulary, as XLM-R's has, in {kwargs.get('name_or_path')}."
            )
        if not isinstance(preprocessing, PreprocessingConfig):
            preprocessing = PreprocessingConfig.from_dict(preprocessing or {})
        paths = {name: kwargs.pop(name, None) for name in FILE_NAMES}
        files = read_files(preprocessing, preprocessing_checksums or {}, paths)
        version = saved_version(preprocessing_version, preprocessing_checksums)
        self._preprocessor = Preprocessor(preprocessing, files, version)
        super().__init__(vocab=vocab, **{**kwargs, "split_special_tokens": True})
        self._keep_special_tokens_as_text()

    @property
    def preprocessing(self) -> PreprocessingConfig:
        """The settings. To change them, load the tokenizer again with `preprocessing=`."""
        return self._preprocessor.config

    @property
    def preprocessing_version(self) -> int:
        """The version of the preprocessing that this tokenizer was made with, and keeps."""
        return self._preprocessor.version

    def preprocess(self, text: str) -> str:
        """The text that is cut into tokens."""
        return self._preprocessor(text)

    def romanised_words(self, text: str) -> set[str]:
        """The words of a comment that get transliterated to the native script."""
        return self._preprocessor.romanised_words(text)

    @property
    def transliterations(self) -> dict[str, str]:
        """The native spellings that come before the offline model's."""
        return json.loads(self._preprocessor.files.get(answers_name(self.preprocessing.language), "{}"))

    def add_transliterations(self, spellings: Mapping[str, str]) -> None:
        """Fix the native spelling of lower-case romanised words. They are saved with the tokenizer."""
        config = self.preprocessing
        if not config.transliterates:
            raise ValueError("Expected a tokenizer that transliterates: the paper preset, with transliteration on.")
        content = json.dumps({**self.transliterations, **spellings}, ensure_ascii=False, sort_keys=True).encode()
        files = self._preprocessor.files | {answers_name(config.language): content}
        self._preprocessor = Preprocessor(config, files, self.preprocessing_version)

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

    def _save_pretrained(self, save_directory: Any, file_names: tuple[str, ...], **kwargs: Any) -> Any:
        config_file, files = Path(file_names[0]), self._preprocessor.files
        config = json.loads(config_file.read_bytes())
        config["preprocessing"] = self.preprocessing.to_dict()
        config["preprocessing_version"] = self.preprocessing_version
        config["preprocessing_checksums"] = {name: checksum(content) for name, content in files.items()}
        for how_it_was_loaded in ("is_local", "local_files_only"):
            config.pop(how_it_was_loaded, None)
        config_file.write_text(json.dumps(config, indent=2, sort_keys=True) + "\n")
        for name, content in files.items():
            path = Path(save_directory, name)
            path.write_bytes(content)
            file_names += (str(path),)
        # The backend remembers the last call's options, and would save them.
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        return super()._save_pretrained(save_directory, file_names, **kwargs)


ECMAGTokenizer.register_for_auto_class()
