"""The tokenizer: raw comments in, token ids out."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from transformers import BatchEncoding, TokenizersBackend, XLMRobertaTokenizer

from .preprocessing_config import PreprocessingConfig
from .preprocessing_files import FILE_NAMES, answers_name, checksum, read_files
from .preprocessor import Preprocessor, saved_version
from .tokenization_sources import bare_tokenizer, settings_of

CHARACTER_IDS = "character_ids"
# For padding to a fixed length: a token seldom stands for more characters than this, spelled both ways.
CHARACTERS_A_TOKEN = 24


class ECMAGTokenizer(TokenizersBackend):
    """An encoder's own tokenizer with ECMAG's preprocessing in front of it."""

    vocab_files_names = TokenizersBackend.vocab_files_names | {name: name for name in FILE_NAMES}
    model_input_names = ["input_ids", "attention_mask"]  # noqa: RUF012

    def __init__(
        self,
        vocab: list[tuple[str, float]] | None = None,
        *,
        preprocessing: PreprocessingConfig | Mapping[str, Any] | None = None,
        preprocessing_checksums: Mapping[str, str] | None = None,
        preprocessing_version: int | None = None,
        ngram_tokenizer: Mapping[str, Any] | None = None,
        **kwargs: Any,
    ) -> None:
        """`vocab` is a Unigram one. `ngram_tokenizer`, another's `as_ngram_tokenizer()`, adds `character_ids`."""
        if kwargs.get("name_or_path") and not (kwargs.get("tokenizer_file") or kwargs.get("tokenizer_object")):
            raise ValueError(f"Expected a tokenizer.json in {kwargs['name_or_path']}.")
        if not kwargs.keys() & {"tokenizer_file", "tokenizer_object"}:
            kwargs = settings_of(XLMRobertaTokenizer(vocab)) | kwargs
        if not isinstance(preprocessing, PreprocessingConfig):
            preprocessing = PreprocessingConfig.from_dict(preprocessing or {})
        paths = {name: kwargs.pop(name, None) for name in FILE_NAMES}
        files = read_files(preprocessing, preprocessing_checksums or {}, paths)
        version = saved_version(preprocessing_version, preprocessing_checksums)
        self._preprocessor = Preprocessor(preprocessing, files, version)
        self._ngram_tokenizer = _open_ngram_tokenizer(**ngram_tokenizer) if ngram_tokenizer else None
        if ngram_tokenizer:
            kwargs["model_input_names"] = [*self.model_input_names, CHARACTER_IDS]
        super().__init__(**{**kwargs, "split_special_tokens": True})

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *inputs: Any, **kwargs: Any) -> Self:
        """An ECMAG checkpoint's tokenizer, or a bare encoder's with the `preprocessing` given."""
        if bare := bare_tokenizer(pretrained_model_name_or_path, kwargs):
            return cls(**bare)
        return super().from_pretrained(pretrained_model_name_or_path, *inputs, **kwargs)

    @classmethod
    def convert_to_native_format(cls, **kwargs: Any) -> dict[str, Any]:  # type: ignore[override]
        # Otherwise only the vocabulary of tokenizer.json is used, and how it splits text is lost.
        kwargs.pop("trust_remote_code", None)
        return kwargs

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

    def as_ngram_tokenizer(self) -> dict[str, Any]:
        """An n-gram model's tokenizer, as the tokenizer of a transformer beside that model records it."""
        characters = self.convert_ids_to_tokens(list(range(len(self))))
        return {"characters": characters, "version": self.preprocessing_version, "limit": self.model_max_length}

    def pad(self, encoded_inputs: Any, padding: Any = True, *args: Any, **kwargs: Any) -> BatchEncoding:
        """Pad as usual, and any `character_ids` to the longest of them."""
        if isinstance(encoded_inputs, Sequence) and encoded_inputs:
            encoded_inputs = {name: [row[name] for row in encoded_inputs] for name in encoded_inputs[0]}
        if not (self._ngram_tokenizer and CHARACTER_IDS in encoded_inputs):
            return super().pad(encoded_inputs, padding, *args, **kwargs)
        tokens = dict(encoded_inputs)
        characters = {"input_ids": tokens.pop(CHARACTER_IDS)}
        padded, pads = super().pad(tokens, padding, *args, **kwargs), padding not in (False, "do_not_pad")
        characters = self._ngram_tokenizer.pad(characters, pads, return_tensors=kwargs.get("return_tensors"))
        padded[CHARACTER_IDS] = characters["input_ids"]
        return padded

    def _preprocess_nested(self, texts: Any) -> Any:
        if isinstance(texts, list | tuple):
            return type(texts)(map(self._preprocess_nested, texts))
        return self.preprocess(texts) if isinstance(texts, str) else texts

    def _encode_plus(self, text: Any, text_pair: Any = None, **options: Any) -> BatchEncoding:  # type: ignore[override]
        if options.get("return_offsets_mapping") and self.preprocessing.preset != "none":
            # The class that transformers' own tokenizers raise for this, which tools such as SHAP catch.
            raise NotImplementedError(
                f"The {self.preprocessing.preset} preset rewrites a comment, so return_offsets_mapping cannot give "
                "positions in yours. For the words that decided, use Classifier.explain."
            )
        encoded = super()._encode_plus(self._preprocess_nested(text), self._preprocess_nested(text_pair), **options)
        if self._ngram_tokenizer:
            encoded[CHARACTER_IDS] = self._ngram_tokenizer(text, text_pair, **_for_characters(options))["input_ids"]
        return encoded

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
        if self._ngram_tokenizer:
            config["ngram_tokenizer"] = self._ngram_tokenizer.as_ngram_tokenizer()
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


def _open_ngram_tokenizer(characters: list[str], version: int, limit: int) -> ECMAGTokenizer:
    vocab, preprocessing = [(character, -1.0) for character in characters], {"preset": "phonetic"}
    return ECMAGTokenizer(vocab, preprocessing=preprocessing, preprocessing_version=version, model_max_length=limit)


def _for_characters(options: dict[str, Any]) -> dict[str, Any]:
    """The n-gram model reads on where the transformer stops, unless every comment must have one length."""
    if options.get("return_overflowing_tokens"):
        raise ValueError("This model's n-gram branch reads a comment whole. Leave out return_overflowing_tokens.")
    padding = options.get("padding_strategy", "do_not_pad")
    if padding == "do_not_pad" and options.get("return_tensors"):
        padding = "longest"  # comments of as many tokens still differ in characters
    return {
        "padding": padding,
        "max_length": CHARACTERS_A_TOKEN * options["max_length"] if padding == "max_length" else None,
        "is_split_into_words": options.get("is_split_into_words", False),
        "return_tensors": options.get("return_tensors"),
        "return_attention_mask": False,
    }


ECMAGTokenizer.register_for_auto_class()
