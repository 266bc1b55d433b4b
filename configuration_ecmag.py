"""The settings of an ECMAG model. The defaults are the paper's."""

from copy import deepcopy
from typing import Any, ClassVar

from transformers import AutoConfig, PreTrainedConfig

from .checkpoint_format import FORMAT_VERSION, check_format

BRANCHES = ("cnnt", "mhgru", "ngram")
DEFAULT_LABELS = ("positive", "negative", "mixed", "neutral", "other_language")
# In a model that tells languages apart, these are the ones that get the label other_language.
OTHER_LANGUAGES = ("hindi", "other")
XLM_ROBERTA_BASE = {
    "model_type": "xlm-roberta",
    "vocab_size": 250002,
    "max_position_embeddings": 514,
    "type_vocab_size": 1,
    "layer_norm_eps": 1e-5,
}


class ECMAGConfig(PreTrainedConfig):
    """An encoder, the branches that read it, and how their fused logits are calibrated."""

    model_type = "ecmag"
    sub_configs: ClassVar = {"encoder_config": AutoConfig, "ngram_config": AutoConfig}
    keys_to_ignore_at_inference: ClassVar = ["branch_logits", "language_logits", "hidden_states", "attentions"]

    format_version: int = FORMAT_VERSION
    branches: list[str] | tuple[str, ...] = ("cnnt", "mhgru")
    dropout: float = 0.3

    # "transformer", described by encoder_config, or "ngram": one vector a word, from its character n-grams.
    encoder_type: str = "transformer"
    encoder_config: Any = None
    # Keep only the transformer's first layers. None keeps all.
    encoder_layers: int | None = None
    # How many of the top layers train: 0 freezes the encoder, and -1 trains all of it, embeddings included.
    trainable_encoder_layers: int = 0

    # Beside a transformer, the "ngram" branch is a whole n-gram model, which does not train and tells the language.
    ngram_config: Any = None
    # A comment that it labels with this confidence or more never reaches the transformer. Training ends that.
    sure_confidence: float | None = None

    word_size: int = 32
    word_buckets: int = 65536
    ngram_size: int = 5
    ngram_buckets: int = 262144
    min_ngram_length: int = 1
    max_ngram_length: int = 5
    # In a comment of more words than this, the n-gram branch gives way to the others.
    ngram_fades_after: int | None = None
    # The ids below this are special tokens, the word's start and the script marks.
    first_letter_id: int = 9

    # The languages that the model tells apart, if any, from this many further columns of each word's vector.
    languages: list[str] | tuple[str, ...] = ()
    language_size: int = 0

    filter_sizes: list[int] | tuple[int, ...] = (3, 4, 5, 7, 9)
    num_filters: int = 100
    cnn_hidden_size: int = 64

    attention_size: int = 100
    attention_heads: int = 4
    # Attention stays within blocks of this many positions, which keeps its time linear. None reads all at once.
    attention_window: int | None = None
    # Whether the GRU reads each position's own vector too, beside what attention gathered for it.
    attention_residual: bool = False
    gru_input_size: int = 64
    gru_hidden_size: int = 32

    # The model's logits are (fused logits + logit_offsets) / temperature.
    logit_offsets: list[float] | None = None
    temperature: float = 1.0

    pad_token_id: int = 1

    def __post_init__(self, **kwargs: Any) -> None:
        self.branches, self.filter_sizes = list(self.branches), list(self.filter_sizes)
        if self.ngram_config is not None:
            self.ngram_config = ECMAGConfig(**_as_dict(self.ngram_config))
        self.languages = list((self.ngram_config or self).languages)
        self._check()
        if self.encoder_type == "transformer":
            self.encoder_config = AutoConfig.for_model(**_as_dict(self.encoder_config or XLM_ROBERTA_BASE))
            self.pad_token_id = self.encoder_config.pad_token_id
            self._cut_encoder()
        if self.id2label is None and kwargs.get("num_labels", len(DEFAULT_LABELS)) == len(DEFAULT_LABELS):  # type: ignore[has-type]
            self.id2label = dict(enumerate(DEFAULT_LABELS))
        super().__post_init__(**kwargs)
        self.label2id = {label: index for index, label in self.id2label.items()}
        # Saving one class would list that class alone.
        self.auto_map = {
            "AutoConfig": "configuration_ecmag.ECMAGConfig",
            "AutoModel": "modeling_ecmag.ECMAGModel",
            "AutoModelForSequenceClassification": "modeling_ecmag.ECMAGForSequenceClassification",
        }

    @classmethod
    def from_dict(cls, config_dict: dict[str, Any], **kwargs: Any) -> Any:
        """Loaded with other labels, or for another kind of problem, a config leaves its calibration behind."""
        saved = cls(**config_dict)
        loaded = super().from_dict(config_dict, **kwargs)
        config = loaded[0] if isinstance(loaded, tuple) else loaded
        config.id2label = {int(index): label for index, label in config.id2label.items()}
        config.label2id = {label: index for index, label in config.id2label.items()}
        if (config.labels, config.chooses_one_label) != (saved.labels, saved.chooses_one_label):
            config.forget_calibration()
            config.update({name: kwargs[name] for name in ("logit_offsets", "temperature") if name in kwargs})
        return loaded

    def forget_calibration(self) -> None:
        """Drop the settings that were fitted to the outputs as they were."""
        self.logit_offsets, self.temperature, self.sure_confidence = None, 1.0, None

    @property
    def chooses_one_label(self) -> bool:
        """Whether the logits are for a softmax, as opposed to several labels at once or regression."""
        return self.num_labels > 1 and self.problem_type in (None, "single_label_classification")

    @property
    def hidden_size(self) -> int:
        """The width of the vectors that CNNT and MHGRU read."""
        return self.word_size if self.encoder_type == "ngram" else self.encoder_config.hidden_size

    @property
    def labels(self) -> list[str]:
        """The label names, in the order of the logits."""
        return [self.id2label[index] for index in range(self.num_labels)]

    def _cut_encoder(self) -> None:
        if self.encoder_layers is None:
            return
        if not 1 <= self.encoder_layers <= self.encoder_config.num_hidden_layers:
            raise ValueError(
                f"encoder_layers must be from 1 to {self.encoder_config.num_hidden_layers}, not {self.encoder_layers}."
            )
        if getattr(self.encoder_config, "num_hidden_groups", 1) > 1:
            raise ValueError("An ALBERT with several groups of layers cannot be cut short. Leave out encoder_layers.")
        self.encoder_config.num_hidden_layers = self.encoder_layers
        if getattr(self.encoder_config, "layer_types", None):
            del self.encoder_config.layer_types[self.encoder_layers :]

    def _check(self) -> None:
        check_format(self.format_version)
        if self.encoder_type not in ("transformer", "ngram"):
            raise ValueError(f"encoder_type must be 'transformer' or 'ngram', not {self.encoder_type!r}.")
        if not self.branches or len(set(self.branches) & set(BRANCHES)) != len(self.branches):
            raise ValueError(f"branches must be one or more of {', '.join(BRANCHES)}, once each, not {self.branches}.")
        if ("ngram" in self.branches and self.encoder_type == "transformer") != bool(self.ngram_config):
            raise ValueError("Beside a transformer, the 'ngram' branch and ngram_config go together.")
        if self.sure_confidence is not None and getattr(self.ngram_config, "branches", None) != self.branches:
            raise ValueError("sure_confidence needs an ngram_config with the same branches.")
        if self.ngram_config and (self.branches[-1] != "ngram" or len(self.branches) == 1):
            raise ValueError(
                f"Beside a transformer, the 'ngram' branch comes after another, unlike in {self.branches}."
            )
        reads_languages = bool(self.languages) and not self.ngram_config
        if reads_languages != bool(self.language_size) or (reads_languages and self.encoder_type != "ngram"):
            raise ValueError("languages and language_size go together, and need encoder_type='ngram'.")
        if self.attention_residual and (self.encoder_type != "ngram" or self.gru_input_size != self.word_size):
            raise ValueError("attention_residual needs encoder_type='ngram', and gru_input_size equal to word_size.")
        if self.word_buckets.bit_count() != 1 or self.ngram_buckets.bit_count() != 1:
            raise ValueError("word_buckets and ngram_buckets must be powers of two.")
        if self.attention_size % self.attention_heads:
            raise ValueError(f"attention_size {self.attention_size} must divide into {self.attention_heads} heads.")
        if not self.filter_sizes or min(self.filter_sizes) < 1:
            raise ValueError(f"filter_sizes must be one or more positive widths, not {self.filter_sizes}.")
        if self.trainable_encoder_layers < -1:
            raise ValueError(f"trainable_encoder_layers must be -1 or more, not {self.trainable_encoder_layers}.")
        if self.temperature <= 0:
            raise ValueError(f"temperature must be above 0, not {self.temperature}.")


def _as_dict(config: PreTrainedConfig | dict[str, Any]) -> dict[str, Any]:
    return deepcopy(config) if isinstance(config, dict) else config.to_dict()


ECMAGConfig.register_for_auto_class()
